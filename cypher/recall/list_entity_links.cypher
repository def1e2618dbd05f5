MATCH (entity:Item {uid: $uid})
RETURN COLLECT {
  MATCH (entity)<-[:MENTIONS]-(event:Event) WHERE event.scope IN $scope_keys AND event.state <> 'archived'
  WITH DISTINCT event RETURN event.uid ORDER BY event.at DESC, event.seq DESC LIMIT $limit
} AS event_uids, COLLECT {
  MATCH (entity)<-[:MENTIONS|SAID_BY]-(message:Message) WHERE message.scope IN $scope_keys
  WITH DISTINCT message RETURN message.uid ORDER BY message.at DESC, message.seq DESC LIMIT $limit
} AS message_uids, COLLECT {
  MATCH (entity)<-[:MENTIONS]-(chunk:Chunk) WHERE chunk.scope IN $scope_keys AND chunk.state <> 'pending'
  RETURN DISTINCT chunk.timeline LIMIT $limit
} AS document_uids, COLLECT {
  MATCH (entity)<-[:REFERS_TO]-(version) WHERE version.scope IN $scope_keys
  RETURN version.uid
} AS version_uids
