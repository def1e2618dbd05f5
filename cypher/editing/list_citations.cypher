UNWIND $uids AS uid
MATCH (item:Item {uid: uid})
CALL (item) {
  MATCH (item)-[edge:FROM]->(source)
  RETURN source, edge, false AS is_indirect
  UNION ALL
  MATCH (item)-[:FROM]->()-[edge:FROM]->(source)
  RETURN source, edge, true AS is_indirect
  UNION ALL
  MATCH (item)<-[edge:REPEATS]-(source)
  RETURN source, edge, false AS is_indirect
}
RETURN uid AS item_uid, source.uid AS source_uid, edge.offsets AS offsets, is_indirect,
  type(edge) = 'REPEATS' AS is_repetition
