MATCH (item:Item) USING INDEX item:Item(space) WHERE item.space = $space AND item.kind IN ['event', 'fact']
MATCH (item)-[:FROM]->(source)
WITH DISTINCT item, source, item.uid + '/' + source.uid AS key WHERE key > $after
ORDER BY key LIMIT $limit
RETURN key, size(item.text) + size(source.text) AS size
