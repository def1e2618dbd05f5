UNWIND $uids AS uid
MATCH (:Item {uid: uid})-[:FROM]->(source)
RETURN uid, collect(source.uid) AS source_uids
