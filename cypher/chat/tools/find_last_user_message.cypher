MATCH (session:Session) USING INDEX session:Session(space, name)
WHERE session.space = $space AND session.name = $session_name AND session.scope IN $scope_keys
CALL (session) {
  MATCH (message:Item) USING INDEX message:Item(position)
  WHERE session.uid + '/' < message.position < session.uid + '0' AND message.kind = 'message'
  RETURN message ORDER BY message.position DESC LIMIT 1
}
FILTER message.role = 'user'
RETURN message.uid
