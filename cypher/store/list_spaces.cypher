MATCH (space:Space {state: 'active'})
RETURN properties(space) AS space, COLLECT { MATCH (scope:Scope {space: space.key}) RETURN properties(scope) } AS scopes
ORDER BY space.name
