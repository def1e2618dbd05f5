UNWIND $uids AS uid
MATCH (version:Item {uid: uid}) WHERE version:FactVersion AND version.scope IN $scope_keys
MATCH (subject)-[:HAS_FACT]->(fact:Fact {uid: version.fact}) USING INDEX SEEK fact:Fact(uid)
RETURN subject.uid AS subject_uid, version.predicate AS predicate, min(version.at) AS earliest
