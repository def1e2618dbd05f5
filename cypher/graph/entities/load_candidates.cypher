CALL () {
  MATCH (entity:Entity) USING INDEX entity:Entity(head) WHERE entity.head IN $prefixes
  RETURN entity, entity AS name
  UNION
  MATCH (name:Alias) USING INDEX name:Alias(head) WHERE name.head IN $prefixes AND name.scope IN $scope_keys
  MATCH (name)-[:ALIAS_OF]->(entity)
  RETURN entity, name
  UNION
  MATCH (name:Alias) USING INDEX name:Alias(space, speaker)
  WHERE name.space = $space AND name.speaker IN $speaker_ids AND name.scope IN $scope_keys
  MATCH (name)-[:ALIAS_OF]->(entity)
  RETURN entity, name
}
RETURN entity.uid AS uid, entity.text AS name, entity.category AS kind, entity.guessed IS NOT NULL AS kind_inferred,
  name.key AS name_key, name.speaker AS name_speaker_id, name.scope AS name_scope,
  COLLECT { MATCH (entity)<-[:ALIAS_OF]-(alias) WHERE alias.speaker IS NOT NULL RETURN DISTINCT alias.speaker } AS speaker_ids
ORDER BY entity.seq
