MATCH (item:Item) USING INDEX item:Item(scope, kind, at)
WHERE item.scope IN $scopes AND item.kind IN ['message', 'log', 'event', 'fact'] AND item.at IS NOT NULL AND NOT item:Passage
  AND NOT EXISTS { (item)-[:IN]->(session WHERE session.provisional OR NOT session.scope IN $scopes) }
WITH item LIMIT $limit
RETURN collect(item.uid)
