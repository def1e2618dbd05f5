UNWIND $uids AS uid
MATCH (document:Document {uid: uid}) WHERE document.state = 'processing'
SET document.state = 'failed', document.reason = $reason
