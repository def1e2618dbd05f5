MATCH (store:Store {name: 'graphmem', generation: 0})
SET store.generation = 1
