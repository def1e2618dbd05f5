WITH <uids> AS uids
MATCH (hit:Item) WHERE hit.uid IN uids
OPTIONAL MATCH path = (hit)-[:PREVIOUS|CAUSED_BY|SAME_EVENT|SAME_TOPIC|FROM|SUPERSEDES|MENTIONS|REFERS_TO]->(next)
WHERE next:Entity OR next.uid IN uids
RETURN hit, path
