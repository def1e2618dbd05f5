UNWIND $uids AS uid
MATCH (:Item {uid: uid})<-[:FROM]-(derived)
WITH DISTINCT derived
RETURN derived.uid AS uid, derived.scope AS scope,
  COLLECT { MATCH (derived)-[:FROM]->(source) RETURN DISTINCT source.scope } AS source_scopes,
  CASE WHEN derived:Event THEN derived.agent END AS event_agent
