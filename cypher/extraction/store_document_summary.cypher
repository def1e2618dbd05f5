MATCH (document:Document {uid: $uid}) WHERE document.revision = $revision
SET document.summary = coalesce($summary, document.summary)
REMOVE document.unsummarised
