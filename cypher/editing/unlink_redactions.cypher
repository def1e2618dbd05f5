UNWIND $uids AS uid
MATCH (:Item {uid: uid})-[edge:REDACTS]->(item)
DELETE edge
RETURN collect(DISTINCT item.uid)
