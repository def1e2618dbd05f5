MATCH (lock:SpaceLock {name: $name})
SET lock.writes = lock.writes + 1
