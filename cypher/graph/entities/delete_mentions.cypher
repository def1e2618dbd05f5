UNWIND $uids AS uid
MATCH (:Item {uid: uid})-[mention:MENTIONS]->(entity WHERE entity.uid = $entity)
DELETE mention
