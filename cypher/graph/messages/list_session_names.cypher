MATCH (session:Session {space: $space}) WHERE session.scope IN $scope_keys
RETURN collect(session.name)
