MATCH (message:Message) USING INDEX message:Message(space, message_id)
WHERE message.space = $space AND message.message_id IN $ids AND message.scope IN $scope_keys
MATCH (message)-[:IN]->(session)
RETURN message.message_id AS id, session.name AS session, message.uid AS uid
