MATCH (scope:Scope {space: $space})
UNWIND $kinds AS kind
FILTER coalesce(scope[kind], 0) <> COUNT {
  MATCH (item:Item) USING INDEX item:Item(scope, kind, at)
  WHERE item.scope = scope.key AND item.kind = kind AND item.at IS NOT NULL AND item.state = 'active' AND NOT item:Passage
}
RETURN count(scope) AS count, min(scope.key) AS example
