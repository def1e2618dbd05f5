MATCH (store:Store {name: 'graphmem'})
OPTIONAL MATCH (space:Space {name: $name}) WHERE space.state = 'active'
OPTIONAL MATCH (lock:SpaceLock {name: $name})
RETURN store.format AS format, store.generation AS generation, store.slot AS slot, properties(space) AS space,
  coalesce(lock.writes, 0) AS write_count,
  COLLECT { MATCH (scope:Scope {space: space.key}) USING INDEX SEEK scope:Scope(space) RETURN properties(scope) } AS scopes,
  // Only the shared scope of an included space is readable. It never contains a message or an event.
  COLLECT {
    UNWIND $include AS name
    MATCH (other:Space {name: name}) WHERE other.state = 'active'
    MATCH (scope:Scope {space: other.key}) USING INDEX SEEK scope:Scope(space)
    WHERE scope.agents = [] AND scope.people IS NULL
    RETURN {name: name, options: other.options, scope: properties(scope)}
  } AS included
