UNWIND $rows AS row
CREATE (node:$(row.labels))
SET node = row.properties
FILTER row.vector IS NOT NULL
CALL db.create.setNodeVectorProperty(node, 'embedding_<slot>', row.vector)
