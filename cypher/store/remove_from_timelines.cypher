UNWIND $uids AS uid
MATCH (item:Item {uid: uid}) WHERE item.position IS NOT NULL
WITH item, item.position AS position
CALL (item) {
  MATCH (item)-[edge:PREVIOUS]-()
  DELETE edge
}
REMOVE item.position
RETURN collect(position)
