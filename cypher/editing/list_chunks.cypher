MATCH (:Document {uid: $uid})<-[:PART_OF]-(chunk)
RETURN collect(chunk.uid)
