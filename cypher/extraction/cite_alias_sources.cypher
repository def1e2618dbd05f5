// Link a new alias to the messages that contain it, so that deleting them deletes it.
MATCH (:Item {uid: $entity})<-[:ALIAS_OF]-(alias {text: $alias}) WHERE alias.seq >= $first_seq
UNWIND $uids AS uid
MATCH (message:Item {uid: uid}) WHERE toLower(message.text) CONTAINS toLower($alias)
MERGE (alias)-[:FROM]->(message)
