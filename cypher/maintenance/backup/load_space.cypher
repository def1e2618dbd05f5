MATCH (space:Space {name: $name}) WHERE space.state = 'active'
MATCH (lock:SpaceLock {name: $name})
RETURN properties(space) AS space, lock.writes AS write_count
