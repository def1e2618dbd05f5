UNWIND $uids AS uid
MATCH (:Item {uid: uid})<-[:FROM]-(version:FactVersion)
MATCH (subject)-[:HAS_FACT]->(fact:Fact {uid: version.fact}) USING INDEX SEEK fact:Fact(uid)
RETURN DISTINCT subject.uid AS subject_uid, version.predicate AS predicate
