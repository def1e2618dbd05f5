MATCH (item:Item) USING INDEX item:Item(space) WHERE item.space = $space AND item.uid > $after AND item.role IS NOT NULL
ORDER BY item.uid LIMIT $limit
RETURN item.uid AS key,
  size(item.text) + coalesce(size(item.content), 0) + coalesce(size(item.extra), 0) + coalesce(size(item.metadata), 0) AS size
