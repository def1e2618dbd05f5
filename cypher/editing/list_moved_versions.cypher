UNWIND $uids AS uid
MATCH (moved:Item {uid: uid}) WHERE moved:FactVersion
MATCH (moved)((earlier)<-[:TARGETS]-(later WHERE later.scope = earlier.scope AND later.writer = 'caller'))*(version)
MATCH (subject)-[edge:HAS_FACT]->(fact:Fact {uid: version.fact}) USING INDEX SEEK fact:Fact(uid)
RETURN DISTINCT version.uid AS uid, subject.uid AS subject_uid, fact.predicate AS predicate_key,
  coalesce(edge.merged_from, []) AS merged_from
