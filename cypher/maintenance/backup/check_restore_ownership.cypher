MATCH (space:Space {key: $space}) WHERE space.restoring = $run_id
MATCH (store:Store {name: 'graphmem'})
RETURN store.generation AS generation, store.slot AS slot
