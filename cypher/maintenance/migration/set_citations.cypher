UNWIND $rows AS row
MATCH (item:Item {uid: row.item_uid})
MATCH (source:Item {uid: row.source_uid})
MATCH (item)-[citation:FROM]->(source)
SET citation = {offsets: row.offsets, at: item.at, group: row.group}
