UNWIND $rows AS row
CREATE (item:<labels>)
SET item = row.properties
CALL (item, row) {
  FILTER row.vector IS NOT NULL
  CALL db.create.setNodeVectorProperty(item, 'embedding_<slot>', row.vector)
}
FILTER item.state = 'active'
WITH item.scope AS key, item.kind AS kind, count(*) AS added_count
MATCH (scope:Scope {key: key})
SET scope[kind] = coalesce(scope[kind], 0) + added_count
