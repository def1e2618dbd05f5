MATCH (scope:Scope {key: $key})
SET scope.agents = $agents, scope.people = $people
