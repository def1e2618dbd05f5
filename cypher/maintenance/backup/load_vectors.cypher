// An item that was edited after the snapshot gets no vector, and is embedded again by the import.
UNWIND $lookups AS lookup
MATCH (item:Item {uid: lookup.uid})
WHERE item.text = lookup.text AND coalesce(item.heading, '') = lookup.heading AND item.embedding_<slot> IS NOT NULL
RETURN item.uid AS uid, vector(item.embedding_<slot>, <dimensions>, FLOAT32) AS vector
