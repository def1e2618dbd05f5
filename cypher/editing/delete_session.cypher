MATCH (session:Session {uid: $uid})
DETACH DELETE session
