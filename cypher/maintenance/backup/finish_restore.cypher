// Adding the archived write count makes new sequence numbers greater than the restored ones.
MATCH (space:Space {key: $space})
MATCH (lock:SpaceLock {name: space.name})
SET space.state = 'active', lock.writes = lock.writes + $write_count
REMOVE space.restoring
WITH space
MATCH (session:Session {space: $space})
CREATE (session)-[:IN]->(space)
