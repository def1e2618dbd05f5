// Clears both slots, or a running reindex would keep the old text's vector.
MATCH (item:Item {uid: $uid})
SET item += $properties
REMOVE item.embedding_a, item.embedding_b
FOREACH (passage IN [(item)<-[:PART_OF]-(passage) | passage] | DETACH DELETE passage)
RETURN item.scope AS scope, item.kind AS kind, item.state AS state, item.at AS at, item.until AS until, item.seq AS seq,
  item.heading AS heading
