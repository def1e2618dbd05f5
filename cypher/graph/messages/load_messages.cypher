UNWIND $uids AS uid
MATCH (message:Item {uid: uid}) WHERE message.scope IN $scope_keys
MATCH (message)-[:IN]->(session)
RETURN message.message_id AS id, session.name AS session, message.role AS role, coalesce(message.original_text, message.text) AS text,
 
  message.content AS content, message.at AS at, message.name AS name, message.speaker AS speaker, message.agent AS agent,
  message.metadata AS metadata, message.extra AS extra, uid, message.state = 'unindexed' AS ephemeral,
  message.redactions AS redactions
