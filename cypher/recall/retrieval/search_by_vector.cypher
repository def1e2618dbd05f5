UNWIND $searches AS search
CALL (search) {
  LET kind = search.kind,
    start = coalesce(search.start, datetime('0001-01-01T00:00Z')),
    end = coalesce(search.end, datetime('9999-01-01T00:00Z'))
  MATCH (node:Item)
  SEARCH node IN (
    VECTOR INDEX graphmem_vectors_<slot> FOR $vector
    WHERE node.scope IN $scope_keys AND node.kind = kind AND node.state = 'active' AND node.at >= start AND node.at < end
    LIMIT $limit
  ) SCORE AS score
  // A passage counts as a hit on the item that it is part of.
  LET item = CASE WHEN node:Passage THEN [(node)-[:PART_OF]->(parent) | parent][0] ELSE node END
  RETURN item, kind, score, CASE WHEN node:Passage THEN node.start ELSE 0 END AS passage_offset
}
RETURN item.uid AS uid, kind, item.tokens AS tokens, item.timeline AS timeline,
  item.at.epochMillis AS at_ms, item.speaker AS speaker, score, passage_offset
