CALL () {
  UNWIND $uids AS uid
  MATCH (item:Item {uid: uid})
  RETURN item
  UNION
  UNWIND $timeline_seed_uids AS uid
  MATCH (:Item {uid: uid})-[:PREVIOUS*1..2]-(item)
  RETURN item
}
FILTER item.scope IN $scope_keys AND item.state = 'active' AND item.kind IN $kinds
OPTIONAL MATCH (item)-[:PREVIOUS]->(previous)
// Reading a property that a node lacks is slow, so each optional property is read only for the kinds that have it.
LET kind = item.kind
LET is_message = kind IN ['message', 'log'], is_chunk = (kind = 'chunk'), is_event = (kind = 'event')
RETURN item.uid AS uid, kind, item.tokens AS tokens, item.timeline AS timeline,
  item.at.epochMillis AS at_ms, item.text AS text, item.seq AS seq, previous.uid AS previous_uid,
  CASE WHEN is_message THEN item.message_id ELSE item.uid END AS id,
  CASE WHEN is_message THEN item.name WHEN is_chunk THEN item.heading END AS label,
  CASE WHEN is_message THEN item.speaker END AS speaker,
  CASE WHEN is_message THEN item.role END AS role,
  CASE WHEN is_chunk THEN item.start END AS start_offset,
  CASE WHEN is_chunk THEN item.header END AS table_header,
  CASE WHEN is_event THEN item.importance END AS importance,
  CASE WHEN is_event THEN item.origin END AS origin,
  // The stored text already has the redactions that apply to all of its readers.
  CASE WHEN $reads_shared_text AND NOT is_event THEN item.redactions END AS redactions,
  CASE WHEN $reads_shared_text AND item.redactions IS NOT NULL THEN item.original_text END AS original_text
