// Returns the replies that may answer a deleted message: no user message has been added since that deletion.
MATCH (session:Session {uid: $session})
RETURN [uid IN $uids WHERE session.reply_hidden_until >= $now AND NOT EXISTS { (:Item {uid: uid})-[:REPLIES_TO]->() }]
