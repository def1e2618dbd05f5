UNWIND $uids AS uid
MATCH (event:Item {uid: uid})
RETURN uid, event.text AS text, event.at AS at, event.metadata AS metadata, event.scope AS scope, event.agent AS agent,
  event.seq AS seq, event.position IS NOT NULL AS is_on_timeline,
  COLLECT { MATCH (event)-[:FROM]->(source) RETURN DISTINCT source.scope } AS source_scopes
