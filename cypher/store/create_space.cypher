OPTIONAL MATCH (existing:Space {name: $properties.name})
FILTER existing IS NULL
// A reindex acquires each space's lock before it ends. It cannot see this uncommitted space, so lock the Store node.
MATCH (store:Store {name: 'graphmem'})
SET store.name = store.name
CREATE (space:Space) SET space = $properties
RETURN store.generation AS generation, store.slot AS slot
