MATCH (message:Message) USING INDEX message:Message(uncovered)
WHERE $session + '/' < message.uncovered < $session + '0' AND message.scope IN $scope_keys
ORDER BY message.uncovered LIMIT $limit
RETURN message.uid AS uid, message.digest AS digest, message.state AS state, message.kind AS kind,
  message.scope AS scope, message.tokens AS tokens, message.embedding_<slot> AS vector,
  [(message)-[:SAID_BY]->(person) | {uid: person.uid, name: person.text}][0] AS speaker,
  EXISTS { (message)<-[:FROM]-(:Event) } AS has_event, message.redactions AS redactions,
  message.extractor_version IS NULL AS is_unlinked
