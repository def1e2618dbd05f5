// In descending order of offset, so that masking one chunk in the text does not shift the remaining ones.
MATCH (:Document {uid: $uid})<-[:PART_OF]-(chunk) WHERE chunk.redactions IS NOT NULL
ORDER BY chunk.start DESC
RETURN chunk.start AS start, coalesce(chunk.original_text, chunk.text) AS text, chunk.redactions AS redactions,
  chunk.state = 'pending' AS is_pending
