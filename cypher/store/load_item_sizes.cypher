UNWIND $uids AS uid
MATCH (item:Item {uid: uid})
RETURN uid, coalesce(item.size, 0) AS size
