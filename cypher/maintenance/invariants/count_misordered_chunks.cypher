MATCH (document:Document {space: $space}) WHERE document.state = 'ready'
LET chunks = COLLECT { MATCH (document)<-[:PART_OF]-(chunk) RETURN chunk ORDER BY chunk.start }
UNWIND range(0, size(chunks) - 1) AS index
LET chunk = chunks[index]
FILTER chunk.state = 'pending' OR chunk.scope <> document.scope
  OR [(chunk)-[:PREVIOUS]->(earlier) | earlier] <> CASE index WHEN 0 THEN [] ELSE [chunks[index - 1]] END
RETURN count(chunk) AS count, min(chunk.uid) AS example
