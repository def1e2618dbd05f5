MATCH (item:Item) USING INDEX item:Item(space) WHERE item.space = $space AND item.uid > $after AND item.kind = 'event'
  AND NOT item:Passage
ORDER BY item.uid LIMIT $limit
RETURN item.uid AS key, size(item.text) + coalesce(size(item.metadata), 0) AS size
