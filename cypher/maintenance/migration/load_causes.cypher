UNWIND $uids AS uid
MATCH (item:Item {uid: uid})
RETURN uid, item.scope AS scope, item.value AS value, coalesce(item.original_text, item.text) AS text, item.origin AS origin
