MATCH (item:Item) WHERE item.uid > $after
ORDER BY item.uid LIMIT $limit
CALL (item) {
  FILTER item:Message AND item.kind = 'message'
  MATCH (item)-[:IN]->(session)
  SET item.uncovered = item.position, session.waiting = true,
    session.last_at = CASE WHEN session.last_at > item.at THEN session.last_at ELSE item.at END
}
SET item.untold = CASE WHEN item:Event THEN true END
RETURN max(item.uid)
