UNWIND keys($revisions) AS uid
MATCH (document:Document {uid: uid}) WHERE document.revision = $revisions[uid] AND document.state <> 'ready'
RETURN uid, document.scope AS scope, document.at AS at
