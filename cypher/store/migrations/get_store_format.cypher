MATCH (store:Store {name: 'graphmem'})
RETURN store.format
