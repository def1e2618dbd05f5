CALL () {
  UNWIND $changes AS change
  MATCH (fact:Fact {uid: change.uid})
  SET fact.changes_at = change.changes_at
}
UNWIND $rows AS row
MATCH (version:Item {uid: row.uid})
FOREACH (old_edge IN [(version)<-[edge:CURRENT|SUPERSEDES]-() | edge] | DELETE old_edge)
SET version.until = row.until
WITH version, row
CALL (version, row) {
  MATCH (successor:Item {uid: row.successor_uid})
  CREATE (successor)-[:SUPERSEDES]->(version)
}
FILTER row.is_current
MATCH (fact:Fact {uid: version.fact})
CREATE (fact)-[:CURRENT]->(version)
