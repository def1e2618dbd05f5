// Deletes the readable mentions of the entity, and returns the readable versions that it is the subject of.
MATCH (entity:Item {uid: $uid})
CALL (entity) {
  MATCH (entity)<-[edge:MENTIONS|REDACTED_MENTION|REFERS_TO]-(item) WHERE item.scope IN $scope_keys
  DELETE edge
}
RETURN COLLECT {
  MATCH (entity)-[:HAS_FACT]->(fact) WHERE fact.scope IN $scope_keys
  MATCH (version:FactVersion {fact: fact.uid})
  RETURN version.uid
}
