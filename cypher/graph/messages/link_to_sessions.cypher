UNWIND $uids AS uid
MATCH (message:Item {uid: uid})
MATCH (session:Session {uid: message.timeline})
CREATE (message)-[:IN]->(session)
WITH DISTINCT session, message.role = 'user' AND message.kind = 'message' AS starts_turn
FILTER starts_turn AND session.reply_hidden_until IS NOT NULL
REMOVE session.reply_hidden_until
