UNWIND $uids AS uid
MATCH (document:Document {uid: uid}) WHERE document.state <> 'ready' AND document.space = $space
SET document.state = 'processing', document.reason = null
RETURN uid, document.revision AS revision, document.title AS title, document.format AS format, document.text AS text,
  [(document)<-[:PART_OF]-(chunk) | chunk.uid] AS chunk_uids
