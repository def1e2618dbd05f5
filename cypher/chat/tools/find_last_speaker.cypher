MATCH (session:Session) USING INDEX session:Session(space, name)
WHERE session.space = $space AND session.name = $session_name AND session.scope IN $scope_keys
CALL (session) {
  MATCH (message:Item) USING INDEX message:Item(position)
  WHERE session.uid + '/' < message.position < session.uid + '0' AND message.kind = 'message' AND message.role = 'user'
  RETURN message ORDER BY message.position DESC LIMIT 1
}
RETURN message.speaker
