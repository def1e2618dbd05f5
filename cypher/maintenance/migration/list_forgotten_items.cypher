MATCH (item:Item) USING INDEX item:Item(space) WHERE item.space = $space AND item.uid > $after AND item.forgotten IS NOT NULL
ORDER BY item.uid LIMIT $limit
RETURN item.uid AS key, coalesce(item.size, size(coalesce(item.original_text, item.text))) AS size
