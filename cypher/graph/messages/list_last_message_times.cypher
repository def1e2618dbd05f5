UNWIND $sessions AS session_uid
CALL (session_uid) {
  MATCH (message:Item) USING INDEX message:Item(position) WHERE session_uid + '/' < message.position < session_uid + '0'
  RETURN message ORDER BY message.position DESC LIMIT 1
}
RETURN session_uid, message.at AS at
