MATCH (lock:SpaceLock {name: $name})
RETURN lock.writes
