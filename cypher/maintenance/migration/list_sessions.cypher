MATCH (session:Session) USING INDEX session:Session(space) WHERE session.space = $space AND session.uid > $after
ORDER BY session.uid LIMIT $limit
RETURN session.uid AS key, $edge_size * COUNT { (session)<-[:IN]-() } AS size
