MATCH (store:Store {name: 'graphmem'})
UNWIND $rows AS row
// An item that was edited after it was read stays unembedded.
MATCH (item:Item {uid: row.uid}) WHERE item.text = row.text
CALL db.create.setNodeVectorProperty(item, 'embedding_<slot>', row.vector)
SET item.unembedded = CASE WHEN store.slot <> $slot THEN item.unembedded END
RETURN collect(item.uid)
