MATCH (scope:Scope {space: $space}) WHERE (scope.agents <> [] OR scope.people IS NOT NULL)
  AND NOT EXISTS { MATCH (item:Item) USING INDEX item:Item(scope, kind, at)
                   WHERE item.scope = scope.key AND item.kind IS NOT NULL AND item.at IS NOT NULL }
  AND NOT EXISTS { MATCH (session:Session) WHERE session.scope = scope.key AND session.name IS NOT NULL }
  AND NOT EXISTS { MATCH (document:Document {space: $space}) WHERE document.scope = scope.key }
DELETE scope
