MATCH (store:Store {name: 'graphmem'})
RETURN store.format AS format, store.model AS model, store.next_model AS next_model,
  COUNT { (:Item) } AS item_count,
  COUNT { (:Space {state: 'active'}) } AS space_count,
  COUNT { (:Item {unembedded: true}) } AS unembedded_count
