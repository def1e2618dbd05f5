MATCH (:Item {uid: $uid})-[mention:MENTIONS|REDACTED_MENTION]->(entity)
DELETE mention
RETURN collect(entity.uid)
