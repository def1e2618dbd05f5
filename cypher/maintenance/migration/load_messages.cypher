UNWIND $uids AS uid
MATCH (item:Item {uid: uid})-[:IN]->(session)
RETURN uid, item.text AS text, item.at AS at, item.metadata AS metadata, session.scope AS session_scope,
  size(item.text) + coalesce(size(item.content), 0) + coalesce(size(item.extra), 0) + coalesce(size(item.metadata), 0) AS size
