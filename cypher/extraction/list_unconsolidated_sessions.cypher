MATCH (session:Session {space: $space}) WHERE session.waiting AND session.scope IN $scope_keys
ORDER BY session.last_at
RETURN collect(session.uid)
