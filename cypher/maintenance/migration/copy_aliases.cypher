UNWIND $rows AS row
MATCH (alias:Item {uid: row.uid})-[:ALIAS_OF]->(entity)
CREATE (copy:Alias:Item)-[:ALIAS_OF]->(entity)
SET copy = alias {.*, uid: row.copy_uid}
WITH alias.scope AS key, count(*) AS copied_count
MATCH (scope:Scope {key: key})
SET scope.alias = scope.alias + copied_count
