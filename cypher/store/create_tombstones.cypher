UNWIND $rows AS row
MERGE (tombstone:Tombstone {uid: row.uid})
LET at = CASE WHEN tombstone.at > row.at THEN tombstone.at ELSE row.at END
SET tombstone = row
SET tombstone.at = at
