MATCH (item:Item) USING INDEX item:Item(position)
WHERE $timeline + '/' < item.position < $timeline + '0'
ORDER BY item.position SKIP $offset LIMIT $limit
RETURN collect(item.uid)
