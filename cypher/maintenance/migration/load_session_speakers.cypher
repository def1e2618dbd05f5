// A user message with tool parts has no speaker. Quotes inside a JSON string are escaped, so text cannot match.
UNWIND $uids AS uid
MATCH (session:Session {uid: uid})
RETURN uid, session.scope AS scope, COLLECT {
  MATCH (session)<-[:IN]-(message) WHERE message.role = 'user' AND CASE message.kind
    WHEN 'message' THEN true
    ELSE none(part_type IN ['"type": "tool_result"', '"type": "tool_use"'] WHERE coalesce(message.content, '') CONTAINS part_type)
  END
  RETURN DISTINCT message.speaker LIMIT $limit
} AS speaker_ids
