UNWIND $uids AS uid
MATCH (event:Item {uid: uid}) WHERE event:Event AND event.scope IN $scope_keys
RETURN uid, event.text AS text, event.at AS at, event.recorded_at AS recorded_at, event.agent AS agent,
  event.importance AS importance, event.emotion AS emotion, event.origin AS origin, event.metadata AS metadata,
  event.state AS state, event.people AS people, event.places AS places, event.objects AS objects, event.topics AS topics,
  event.organizations AS organizations,
  COLLECT { MATCH (event)-[:FROM]->(message) RETURN message.message_id ORDER BY message.at, message.seq } AS source_ids,
  event.original_text AS original_text
