MATCH (document:Document {uid: $uid})
DETACH DELETE document
