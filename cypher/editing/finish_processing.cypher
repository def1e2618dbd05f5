// Sets the chunks' locations and order, and returns all of the documents' chunks, including obsolete ones.
UNWIND $rows AS row
MATCH (document:Document {uid: row.uid})
SET document.state = 'ready', document.reason = null, document.summary = row.summary, document.keywords = row.keywords,
  document.unsummarised = true
CALL (document) {
  MATCH (document)<-[:PART_OF]-()-[edge:PREVIOUS]->()
  DELETE edge
}
CALL (row) {
  UNWIND range(0, size(row.chunks) - 1) AS index
  MATCH (chunk:Item {uid: row.chunks[index].uid})
  // A redaction's offsets refer to the stored text, which differs from the new one only in the whitespace around it.
  LET text = CASE WHEN chunk.redactions IS NULL THEN row.chunks[index].text ELSE chunk.text END
  SET chunk += row.chunks[index]
  SET chunk.text = text
  FILTER index > 0
  MATCH (earlier:Item {uid: row.chunks[index - 1].uid})
  CREATE (chunk)-[:PREVIOUS]->(earlier)
}
MATCH (document)<-[:PART_OF]-(chunk)
RETURN collect(chunk.uid)
