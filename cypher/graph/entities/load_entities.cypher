UNWIND $uids AS uid
MATCH (entity:Item {uid: uid}) WHERE entity:Entity AND entity.scope IN $scope_keys AND entity.category = coalesce($kind, entity.category)
WITH entity, COUNT {
  MATCH (entity)-[:MENTIONS|SAID_BY|HAS_FACT|REFERS_TO]-(item)
  WHERE item.scope IN $scope_keys AND coalesce(item.state, '') <> 'pending'
  RETURN DISTINCT item
} AS mention_count
WHERE mention_count > 0
ORDER BY mention_count DESC, entity.seq SKIP $offset LIMIT $limit
RETURN entity.uid AS uid, entity.text AS name, entity.category AS kind, mention_count, COLLECT {
  MATCH (entity)<-[:ALIAS_OF]-(alias) WHERE alias.scope IN $scope_keys AND alias.key <> entity.key
  WITH alias.text AS name, min(alias.seq) AS first_seq
  RETURN name ORDER BY first_seq
} AS aliases
