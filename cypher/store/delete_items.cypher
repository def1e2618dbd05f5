UNWIND $uids AS uid
MATCH (item:Item {uid: uid})
FOREACH (passage IN [(item)<-[:PART_OF]-(passage) | passage] | DETACH DELETE passage)
// Without this, an index can still return the deleted node to a later statement of the same transaction.
SET item = {}
DETACH DELETE item
