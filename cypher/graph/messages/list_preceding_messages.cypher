UNWIND $uids AS uid
MATCH (message:Item {uid: uid})
LET position = message.position, lower_bound = message.timeline + '/'
RETURN COLLECT {
  MATCH (other:Item) USING INDEX other:Item(position) WHERE lower_bound < other.position < position
  WITH other ORDER BY other.position DESC LIMIT $limit
  RETURN other {.uid, .role, .kind, .agent}
} AS preceding, [(message)-[:REPLIES_TO]->(question) | question.uid] AS named_question_uids
