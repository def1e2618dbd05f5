MATCH (space:Space {key: $space})
LET cutoff = $now - duration({days: space.retention_days})
MATCH (scope:Scope {space: $space})
UNWIND ['event', 'message', 'log'] AS kind
MATCH (item:Item) USING INDEX item:Item(scope, kind, at)
WHERE item.scope = scope.key AND item.kind = kind AND item.at < cutoff AND NOT item:Passage
WITH item LIMIT $limit
RETURN collect(item.uid)
