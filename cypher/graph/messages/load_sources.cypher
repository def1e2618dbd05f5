UNWIND $uids AS uid
MATCH (source:Item {uid: uid})
RETURN uid, coalesce(source.original_text, source.text) AS text, source.scope AS scope, source.role AS role
