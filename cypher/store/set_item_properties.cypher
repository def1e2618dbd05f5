UNWIND $rows AS row
MATCH (item:Item {uid: row.uid})
SET item += row
