MATCH (:Item {uid: $uid})-[:MENTIONS|SAID_BY|HAS_FACT|REFERS_TO]-(item)
RETURN collect(DISTINCT item.scope)
