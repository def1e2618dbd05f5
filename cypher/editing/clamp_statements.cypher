UNWIND $uids AS uid
MATCH (version:Item {uid: uid})
SET version.stated_at = coll.distinct([time IN version.stated_at | CASE WHEN time > $end_time THEN $start_time ELSE time END])
FOREACH (citation IN [(version)-[edge:FROM WHERE edge.at > $end_time]->() | edge] | SET citation.at = $start_time)
