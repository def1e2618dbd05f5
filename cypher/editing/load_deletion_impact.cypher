// $removed is a map of the uids that lose their citations: those in $uids, and a source whose text is replaced.
LET items = COLLECT { UNWIND $uids AS uid MATCH (item:Item {uid: uid}) RETURN item }
LET kept_items = COLLECT {
  UNWIND keys($removed) AS uid
  MATCH (:Item {uid: uid})<-[:FROM]-(derived) WHERE $removed[derived.uid] IS NULL
  RETURN DISTINCT derived
}
LET histories = COLLECT {
  UNWIND items + kept_items AS item
  MATCH (subject)-[:HAS_FACT]->(fact:Fact {uid: item.fact}) USING INDEX SEEK fact:Fact(uid)
  RETURN DISTINCT {subject_uid: subject.uid, predicate: item.predicate}
}
RETURN histories,
  [item IN items WHERE item.scope IN $scope_keys AND NOT coalesce(item.operation, '') IN ['end', 'cancel'] | item.kind] AS visible_kinds,
  [item IN items WHERE item:Message | item {.uid, .digest}] AS messages,
  COLLECT {
    UNWIND items AS item
    MATCH (item)<-[edge:REPEATS]-(reply) WHERE $removed[reply.uid] IS NULL
    RETURN {uid: reply.uid, offsets: edge.offsets, scope: item.scope}
  } AS repetitions,
  [history IN histories | history.subject_uid] + COLLECT {
    UNWIND items AS item
    MATCH (item)-[:MENTIONS|REDACTED_MENTION|SAID_BY|REFERS_TO]->(entity)
    RETURN DISTINCT entity.uid
  } AS entity_uids,
  size([item IN kept_items WHERE item.scope IN $scope_keys]) AS kept_derived_count
