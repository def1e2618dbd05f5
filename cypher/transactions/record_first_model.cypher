// The first SET locks the node, so that only one of two concurrent processes finds no model.
MATCH (store:Store {name: 'graphmem'})
SET store.name = store.name
WITH store WHERE store.model IS NULL
SET store.model = $model, store.probe = $fingerprint
