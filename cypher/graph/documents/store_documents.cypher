// Returns the chunks of the documents whose text has changed.
UNWIND $rows AS row
MERGE (document:Document {uid: row.uid})
WITH document, row, document.revision AS revision, document.at AS added_at, document.metadata AS metadata,
  CASE WHEN row.metadata IS NULL THEN document.metadata_pairs ELSE row.metadata_pairs END AS pairs
SET document.original = row.original, document.metadata = coalesce(row.metadata, metadata),
  document.metadata_pairs = pairs, document.source = row.source, document.identity = row.identity
FILTER revision IS NULL OR revision <> row.revision
SET document = row
SET document.at = coalesce(added_at, row.at), document.metadata = coalesce(row.metadata, metadata),
  document.metadata_pairs = pairs
WITH document
MATCH (document)<-[:PART_OF]-(chunk)
RETURN collect(chunk.uid)
