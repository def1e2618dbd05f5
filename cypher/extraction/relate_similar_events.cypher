UNWIND $uids AS uid
MATCH (event:Item {uid: uid}) WHERE event.embedding_<slot> IS NOT NULL
LET vector = event.embedding_<slot>
MATCH (other:Item)
SEARCH other IN (
  VECTOR INDEX graphmem_vectors_<slot> FOR vector WHERE other.scope IN $scope_keys AND other.kind = 'event' AND other.state = 'active' LIMIT 1
) SCORE AS score
FILTER other:Event AND other <> event AND score >= $min_same_topic_score
LET is_same_event = score >= $min_same_event_score
  AND abs(event.at.epochSeconds - other.at.epochSeconds) < $max_same_event_gap_seconds
CREATE (event)-[:$(CASE WHEN is_same_event THEN 'SAME_EVENT' ELSE 'SAME_TOPIC' END)]->(other)
