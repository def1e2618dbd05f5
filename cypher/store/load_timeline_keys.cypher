UNWIND $uids AS uid
MATCH (item:Item {uid: uid})
RETURN uid, item.timeline AS timeline, item.at AS at, item.seq AS seq
