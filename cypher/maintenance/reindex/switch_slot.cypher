MATCH (store:Store {name: 'graphmem'})
SET store.slot = $slot, store.generation = store.generation + 1, store.retiring = true,
  store.model = store.next_model, store.probe = store.next_probe
REMOVE store.next_model, store.next_probe
