// Marks the sessions whose last message is a user message among $uids.
UNWIND $uids AS uid
MATCH (message:Item {uid: uid})-[:IN]->(session)
WHERE message.role = 'user' AND NOT EXISTS { (message)<-[:PREVIOUS]-() }
SET session.reply_hidden_until = $until
