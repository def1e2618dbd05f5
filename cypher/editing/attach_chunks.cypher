UNWIND $uids AS uid
MATCH (chunk:Item {uid: uid})
MATCH (document:Document {uid: chunk.timeline})
CREATE (chunk)-[:PART_OF]->(document)
