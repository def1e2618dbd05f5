MATCH (version:Item {uid: $uid})
UNWIND $target_uids AS target_uid
MATCH (target:Item {uid: target_uid})
MERGE (version)-[:TARGETS]->(target)
