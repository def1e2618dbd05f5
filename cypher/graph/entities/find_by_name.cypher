CALL () {
  MATCH (entity:Item {uid: $uid})
  RETURN entity
  UNION
  MATCH (entity:Entity) USING INDEX entity:Entity(head) WHERE entity.head IN $prefixes AND entity.key = $key
  RETURN entity
  UNION
  MATCH (alias:Alias) USING INDEX alias:Alias(head)
  WHERE alias.head IN $prefixes AND alias.key = $key AND alias.scope IN $scope_keys
  MATCH (alias)-[:ALIAS_OF]->(entity)
  RETURN entity
}
RETURN collect(entity.uid)
