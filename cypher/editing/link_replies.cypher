MATCH (question:Item {uid: $question})
UNWIND $uids AS uid
MATCH (reply:Item {uid: uid})
CREATE (reply)-[:REPLIES_TO]->(question)
