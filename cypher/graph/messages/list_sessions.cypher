MATCH (session:Session {space: $space}) WHERE session.scope IN $scope_keys
CALL (session) {
  MATCH (session)<-[:IN]-(message)
  RETURN count(message) AS message_count, min(message.at) AS started_at, max(message.at) AS ended_at
}
RETURN session.name AS name, session.scope AS scope, message_count, started_at, ended_at
ORDER BY started_at, name SKIP $offset LIMIT $limit
