MATCH (store:Store {name: 'graphmem'})
MATCH (item:Item {space: $space})
// While `retiring` is set, a reindex has not yet marked the items that it missed as unembedded.
WHERE (item.state <> 'unindexed' AND item.unembedded IS NULL AND store.retiring IS NULL AND coalesce(size(item.embedding_<slot>), -1) <> coalesce(size(store.probe), 0))
  OR (NOT item:Passage AND (item.terms IS NOT NULL) <> (item.state = 'active'))
RETURN count(item) AS count, min(item.uid) AS example
