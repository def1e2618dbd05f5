MATCH (space:Space {name: $name}) WHERE space.state = 'active'
MATCH (lock:SpaceLock {name: $name})
RETURN space.key AS space_key, lock.writes AS write_count
