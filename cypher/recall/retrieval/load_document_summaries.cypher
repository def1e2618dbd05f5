// Skip a document that has a redacted chunk, because its summary could repeat a sentence of that chunk.
UNWIND $uids AS uid
MATCH (document:Document {uid: uid})
WHERE document.summary <> '' AND NOT EXISTS { (document)<-[:PART_OF]-(chunk WHERE chunk.redactions IS NOT NULL) }
RETURN uid, document.title AS title, document.summary AS summary
