MATCH (name:Item)
SEARCH name IN (
  VECTOR INDEX graphmem_vectors_<slot> FOR $vector
  WHERE name.scope IN $scope_keys AND name.kind IN ['entity', 'alias'] AND name.state = 'active'
  LIMIT $limit
) SCORE AS score
FILTER score >= $min_score
ORDER BY score DESC
RETURN collect(coalesce([(name)-[:ALIAS_OF]->(entity) | entity.uid][0], name.uid))
