// Returns what was extracted from the session or written by a tool in it, and not what a caller wrote.
MATCH (:Session {uid: $session})<-[:IN]-()<-[citation:FROM]-(derived)
WHERE derived:Alias OR derived.writer <> 'caller' OR citation.group IS NOT NULL
WITH DISTINCT derived
RETURN derived.uid AS uid, derived.scope AS scope,
  COLLECT { MATCH (derived)-[:FROM]->(source) RETURN DISTINCT source.scope } AS source_scopes,
  CASE WHEN derived:Event THEN derived.agent END AS event_agent
