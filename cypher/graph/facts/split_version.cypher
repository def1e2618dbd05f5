// Moves the statements before $before to a copy of the version.
MATCH (version:Item {uid: $uid})
LET times = coalesce(version.stated_at, [])
LET earlier_times = [time IN times WHERE time < $before], later_times = [time IN times WHERE time >= $before]
CREATE (copy:FactVersion:Item)
SET copy = version {.*, uid: $new_uid, stated_at: CASE WHEN earlier_times <> [] THEN earlier_times END},
  version.stated_at = CASE WHEN later_times <> [] THEN later_times END
WITH version, copy
CALL (version, copy) {
  MATCH (version)-[citation:FROM WHERE citation.at < $before]->(source)
  CREATE (copy)-[moved:FROM]->(source)
  SET moved = properties(citation)
  DELETE citation
}
CALL (version, copy) {
  MATCH (version)-[edge:REFERS_TO|TARGETS]->(other)
  CREATE (copy)-[copied:$(type(edge))]->(other)
  SET copied = properties(edge)
}
CALL (version, copy) {
  MATCH (version)<-[edge:TARGETS]-(other) WHERE other.operation = 'end' AND other.at <= $before
  CREATE (other)-[:TARGETS]->(copy)
  DELETE edge
}
FILTER copy.state = 'active'
MATCH (scope:Scope {key: copy.scope})
SET scope.fact = scope.fact + 1
