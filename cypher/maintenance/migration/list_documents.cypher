MATCH (document:Document) USING INDEX document:Document(space)
WHERE document.space = $space AND document.uid > $after AND document.metadata IS NOT NULL
ORDER BY document.uid LIMIT $limit
RETURN document.uid AS key, size(document.text) + size(document.metadata) AS size
