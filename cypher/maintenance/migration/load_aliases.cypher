UNWIND $uids AS uid
MATCH (alias:Item {uid: uid})
RETURN uid, alias.scope AS scope, alias.key AS name_key,
  COLLECT { MATCH (alias)-[:FROM]->(source) RETURN DISTINCT source.scope } AS source_scopes,
  COLLECT {
    FILTER alias.speaker IS NOT NULL
    MATCH (alias)-[:ALIAS_OF]->()<-[:SAID_BY]-(message) WHERE message.speaker = alias.speaker
    RETURN DISTINCT {scope: message.scope, name: coalesce(message.name, message.speaker)}
  } AS usages
