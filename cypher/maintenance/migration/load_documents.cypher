UNWIND $uids AS uid
MATCH (document:Document {uid: uid})
RETURN uid, document.metadata AS metadata
