UNWIND $rows AS row
MATCH (parent:Item {uid: row.parent_uid})
CREATE (passage:Passage:Item)-[:PART_OF]->(parent)
SET passage = row.properties
FILTER row.vector IS NOT NULL
CALL db.create.setNodeVectorProperty(passage, 'embedding_<slot>', row.vector)
