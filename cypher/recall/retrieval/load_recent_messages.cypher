// Returns the newest message first.
MATCH (session:Session) USING INDEX session:Session(space, name)
WHERE session.space = $space AND session.name = $session_name AND session.scope IN $scope_keys
CALL (session) {
  MATCH (message:Item) USING INDEX message:Item(position)
  WHERE session.uid + '/' < message.position < session.uid + '0' AND message.kind = 'message' AND message.state = 'active'
  RETURN message ORDER BY message.position DESC LIMIT $limit
}
RETURN message.role AS role, left(coalesce(message.original_text, message.text), 2000) AS text,
  message.redactions AS redactions
