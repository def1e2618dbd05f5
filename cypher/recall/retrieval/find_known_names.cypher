RETURN COLLECT {
  CALL () {
    MATCH (entity:Entity) USING INDEX entity:Entity(head) WHERE entity.head IN $prefixes
    RETURN entity, entity.key AS key
    UNION
    MATCH (alias:Alias) USING INDEX alias:Alias(head) WHERE alias.head IN $prefixes AND alias.scope IN $scope_keys
    MATCH (alias)-[:ALIAS_OF]->(entity)
    RETURN entity, alias.key AS key
  }
  FILTER $padded_text_key CONTAINS ' ' + key + ' '
    AND EXISTS { (entity)-[:MENTIONS|SAID_BY|HAS_FACT|REFERS_TO]-(item WHERE item.scope IN $scope_keys) }
  RETURN {
    uid: entity.uid,
    key: key,
    names: [entity.text] + [(entity)<-[:ALIAS_OF]-(alias WHERE alias.scope IN $scope_keys) | alias.text]
  }
  LIMIT 32
} AS entities, COLLECT {
  MATCH (alias:Alias) USING INDEX alias:Alias(space, speaker)
  WHERE alias.space = $space AND alias.speaker IS NOT NULL AND alias.scope IN $scope_keys
  MATCH (alias)-[:ALIAS_OF]->(entity)
  RETURN {id: alias.speaker, name: alias.text, entity_uid: entity.uid}
  LIMIT 2000
} AS speakers
