// If another run has switched slots, the spare slot is now active and must not be cleared.
MATCH (store:Store {name: 'graphmem'})
SET store.name = store.name
FILTER store.generation = $generation
UNWIND $uids AS uid
MATCH (item:Item {uid: uid})
REMOVE item.embedding_<spare_slot>
SET item.unembedded = CASE WHEN item.embedding_<slot> IS NULL AND item.state <> 'unindexed' THEN true END
