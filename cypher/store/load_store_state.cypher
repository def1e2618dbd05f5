MATCH (store:Store {name: 'graphmem'})
RETURN properties(store)
