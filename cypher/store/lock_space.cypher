MERGE (lock:SpaceLock {name: $name})
ON CREATE SET lock.writes = 0
SET lock.writes = lock.writes + 1
RETURN lock.writes
