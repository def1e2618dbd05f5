MATCH (item:Item) USING INDEX item:Item(space) WHERE item.space = $space AND item.uid > $after
  AND item.state IN ['archived', 'retracted'] AND EXISTS { (item)-[:FROM]->() }
ORDER BY item.uid LIMIT $limit
RETURN item.uid AS key, reduce(
  total = size(item.text), source_size IN COLLECT { MATCH (item)-[:FROM*1..2]->(source) RETURN coalesce(source.size, size(source.text)) }
  | total + source_size
) AS size
