CALL () {
  UNWIND $entity_seed_uids AS source_uid
  MATCH (seed:Item {uid: source_uid})-[:MENTIONS|REFERS_TO]->(entity)
  WHERE NOT entity.uid IN $query_entity_uids  // the entity search has already retrieved their items
  // Count only readable items, so that another agent's items cannot push an entity over $max_fan_out.
  LET target_uids = COLLECT {
    MATCH (entity)<-[:MENTIONS|REFERS_TO]-(target)
    WHERE target <> seed AND target.scope IN $scope_keys AND target.state = 'active' AND target.kind IN $kinds
    RETURN target.uid LIMIT $max_fan_out + 1
  } + COLLECT {
    FILTER 'fact' IN $kinds
    MATCH (entity)-[:HAS_FACT]->()-[:CURRENT]->(target) WHERE target <> seed AND target.scope IN $scope_keys
    RETURN target.uid LIMIT $max_fan_out + 1
  }
  FILTER 0 < size(target_uids) <= $max_fan_out
  RETURN source_uid, entity.text AS via, false AS is_relation, target_uids
  UNION ALL
  UNWIND $relation_seed_uids AS source_uid
  MATCH (:Item {uid: source_uid})-[relation:CAUSED_BY|SAME_EVENT|SAME_TOPIC]-(target)
  WHERE target.scope IN $scope_keys AND target.state = 'active'
  WITH source_uid, type(relation) AS via, collect(target.uid)[..$max_fan_out] AS target_uids
  RETURN source_uid, via, true AS is_relation, target_uids
}
RETURN source_uid, via, is_relation, target_uids
