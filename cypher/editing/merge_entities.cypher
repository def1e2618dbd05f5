// merged_from lists the entities that an edge has been moved from, oldest first.
MATCH (source:Item {uid: $source})
MATCH (target:Item {uid: $target})
CALL (source, target) {
  MATCH (source)<-[old_edge]-(other)
  CREATE (other)-[:$(type(old_edge)) {merged_from: coalesce(old_edge.merged_from, []) + source.uid}]->(target)
  DELETE old_edge
}
CALL (source, target) {
  MATCH (source)-[old_edge:HAS_FACT]->(fact)
  CREATE (target)-[:HAS_FACT {merged_from: coalesce(old_edge.merged_from, []) + source.uid}]->(fact)
  DELETE old_edge
}
CREATE (source)-[:MERGED_INTO {at: datetime.statement('UTC')}]->(target)
REMOVE source.head
