// Each row is a reply, a version and offsets. Returns those whose version is retracted or deleted.
UNWIND $rows AS row
MATCH (reply:Item {uid: row[0]})
OPTIONAL MATCH (version:Item {uid: row[1]})
FILTER version IS NULL OR version.space = $space
CALL (reply, version, row) {
  FILTER version IS NOT NULL
  CREATE (reply)-[:REPEATS {offsets: row[2]}]->(version)
}
FILTER version IS NULL OR version.state = 'retracted'
RETURN row[0] AS reply_uid, row[1] AS version_uid, version.scope AS scope
