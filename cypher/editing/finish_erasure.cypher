MATCH (space:Space {key: $space})
MATCH (lock:SpaceLock {name: space.name})
DETACH DELETE space, lock
