MATCH (event:Item {uid: $uid})
RETURN [(event)-[:PREVIOUS]->(other) | other.uid][0] AS previous_uid,
  [(event)<-[:PREVIOUS]-(other) | other.uid][0] AS next_uid,
  COLLECT {
    MATCH (event)-[edge:CAUSED_BY|SAME_EVENT|SAME_TOPIC]-(other)
    RETURN {relation: type(edge), outgoing: startNode(edge) = event, uid: other.uid} ORDER BY other.at, other.seq
  } AS relations,
  COLLECT { MATCH (event)-[:FROM]->(message) RETURN message.uid ORDER BY message.at, message.seq } AS source_uids
