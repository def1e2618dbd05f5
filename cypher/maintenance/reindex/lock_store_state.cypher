// The SET locks the node, so that the next model cannot change until the commit.
MATCH (store:Store {name: 'graphmem'})
SET store.name = store.name
RETURN properties(store)
