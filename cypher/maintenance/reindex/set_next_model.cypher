MATCH (store:Store {name: 'graphmem'})
SET store.name = store.name
FILTER store.generation = $generation
SET store.next_model = $model, store.next_probe = $fingerprint
