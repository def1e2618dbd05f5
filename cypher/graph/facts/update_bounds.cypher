UNWIND $rows AS row
MATCH (version:Item {uid: row.uid})
SET version += row
