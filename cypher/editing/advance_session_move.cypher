MATCH (session:Session {uid: $session}) WHERE session.moving_from IS NOT NULL
LET lower_bound = CASE session.moving_from WHEN '' THEN $session + '/' ELSE session.moving_from END
LET messages = COLLECT {
  MATCH (message:Item) USING INDEX message:Item(position) WHERE lower_bound < message.position < $session + '0'
  RETURN message ORDER BY message.position LIMIT $limit
}
LET is_last = size(messages) < $limit
SET session.moving_from = CASE WHEN NOT is_last THEN messages[-1].position END
RETURN session.scope AS scope, [message IN messages | message.uid] AS uids, COLLECT {
  UNWIND messages AS message
  FILTER message.role = 'user' AND message.speaker IS NOT NULL AND message.scope <> session.scope
  RETURN DISTINCT {id: message.speaker, name: coalesce(message.name, message.speaker)}
} AS speakers, is_last
