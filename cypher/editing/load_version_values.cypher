UNWIND $uids AS uid
MATCH (version:Item {uid: uid})
RETURN uid, version.scope AS scope, version.value AS value
