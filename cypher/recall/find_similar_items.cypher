MATCH (node:Item)
SEARCH node IN (
  VECTOR INDEX graphmem_vectors_<slot> FOR $vector
  WHERE node.scope IN $scope_keys AND node.kind IN $kinds AND node.state = 'active'
  LIMIT $limit
) SCORE AS score
FILTER score >= $min_score
RETURN collect(CASE WHEN node:Passage THEN [(node)-[:PART_OF]->(parent) | parent.uid][0] ELSE node.uid END)
