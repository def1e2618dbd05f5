MATCH (store:Store {name: 'graphmem'})
SET store.model = $model, store.probe = $fingerprint, store.slot = $slot, store.generation = $generation
