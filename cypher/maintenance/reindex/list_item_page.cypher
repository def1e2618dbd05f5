MATCH (item:Item) WHERE item.uid > $after
ORDER BY item.uid LIMIT $limit
RETURN item.uid AS uid, item.embedding_<slot> IS NOT NULL OR item.state = 'unindexed' AS has_vector
