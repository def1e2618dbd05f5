UNWIND $uids AS uid
MATCH (message:Item {uid: uid}) WHERE message.role = 'user' AND message.kind = 'message'
LET position = message.position, upper_bound = message.timeline + '0'
RETURN uid, message.speaker AS speaker, COLLECT {
  MATCH (other:Item) USING INDEX other:Item(position) WHERE position < other.position < upper_bound
  WITH other ORDER BY other.position LIMIT $limit
  RETURN other {
    .uid, .role, .kind, .agent, .speaker,
    names_question: EXISTS { (other)-[:REPLIES_TO]->(question WHERE question.speaker <> message.speaker) }
  }
} AS following, [(message)<-[:REPLIES_TO]-(reply) | reply {.uid, .role, .kind, .agent}] AS named_replies
