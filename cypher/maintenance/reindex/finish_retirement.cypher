MATCH (store:Store {name: 'graphmem', generation: $generation})
REMOVE store.retiring
