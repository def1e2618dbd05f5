MATCH (event:Item) USING INDEX event:Item(scope, kind, at)
WHERE event.scope IN $scope_keys AND event.kind = 'event' AND event:Event AND event.state IN $states
  AND coalesce($since, datetime('0001-01-01T00:00Z')) <= event.at < coalesce($until, datetime('9999-01-01T00:00Z'))
  AND event.importance >= $importance AND event.origin = coalesce($origin, event.origin)
  AND ($entities IS NULL OR EXISTS { (event)-[:MENTIONS]->(entity WHERE entity.uid IN $entities) })
  AND ($session IS NULL OR EXISTS { (event)-[:FROM]->()-[:IN]->(session WHERE session.name = $session) })
ORDER BY event.at.epochSeconds * $direction, event.at.nanosecond * $direction, event.seq * $direction
SKIP $offset LIMIT $limit
RETURN event.uid AS uid, CASE WHEN $with_text THEN event.text ELSE '' END AS text
