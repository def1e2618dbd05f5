CALL () {
  UNWIND $positions AS pair
  MATCH (item:Item {uid: pair[0]})
  SET item.position = pair[1]
}
CALL () {
  UNWIND $edges AS edge
  MATCH (:Item {uid: edge[0]})-[old_edge:PREVIOUS]->()
  DELETE old_edge
}
UNWIND $edges AS edge
MATCH (later:Item {uid: edge[0]})
MATCH (earlier:Item {uid: edge[1]})
CREATE (later)-[:PREVIOUS]->(earlier)
