UNWIND $entity_uids AS entity_uid
MATCH (entity:Item {uid: entity_uid})
CALL (entity) {
  MATCH (entity)<-[:MENTIONS|REFERS_TO]-(item)
  WHERE item.scope IN $scope_keys AND item.state = 'active' AND item.kind IN $kinds
  RETURN DISTINCT item LIMIT $limit
  UNION
  FILTER 'fact' IN $kinds
  MATCH (entity)-[:HAS_FACT]->(fact) WHERE fact.scope IN $scope_keys
  CALL (fact) {
    MATCH (item:FactVersion) USING INDEX item:FactVersion(fact, scope_until)
    WHERE item.fact = fact.uid AND item.scope_until IS NOT NULL AND item.state = 'active'
    RETURN item ORDER BY item.fact DESC, item.scope_until DESC LIMIT $limit
  }
  RETURN item ORDER BY item.until DESC, item.at DESC LIMIT $limit
}
RETURN item.uid AS uid, item.kind AS kind, item.tokens AS tokens, item.timeline AS timeline,
  item.at.epochMillis AS at_ms, item.speaker AS speaker, entity_uid
