UNWIND $rows AS row
MATCH (start:<start> {uid: row.start_uid}) USING INDEX start:<start>(uid) WHERE start.space = $space
MATCH (end:<end> {uid: row.end_uid}) USING INDEX end:<end>(uid) WHERE end.space = $space
CREATE (start)-[edge:$(row.type)]->(end)
SET edge = row.properties
