UNWIND $rows AS row
MATCH (document:Document {uid: row.uid})
SET document.metadata_pairs = row.metadata_pairs
