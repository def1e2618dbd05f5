CALL () {
  UNWIND $uids AS uid
  MATCH (message:Item {uid: uid})
  REMOVE message.uncovered
}
MATCH (session:Session {uid: $session})
WHERE NOT EXISTS { MATCH (message:Message) WHERE $session + '/' < message.uncovered < $session + '0' }
REMOVE session.waiting, session.talk_seconds
