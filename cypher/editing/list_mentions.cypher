UNWIND $uids AS uid
MATCH (:Item {uid: uid})-[mention:MENTIONS|REDACTED_MENTION]->(entity)
RETURN DISTINCT uid AS item_uid, entity.uid AS entity_uid, type(mention) = 'REDACTED_MENTION' AS is_redacted,
  [entity.key] + [(entity)<-[:ALIAS_OF]-(alias) | alias.key] AS name_keys
