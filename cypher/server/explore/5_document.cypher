// A document's chunks: the latest one's, unless you name another
MATCH (space:Space) WHERE space.name STARTS WITH ''
MATCH (document:Document {space: space.key, state: 'ready'}) WHERE document.title STARTS WITH ''
WITH document ORDER BY document.updated_at DESC LIMIT 1
MATCH path = (document)<-[:PART_OF]-(chunk)-[:PREVIOUS|MENTIONS]->{0,1}()
RETURN path ORDER BY chunk.start LIMIT 60
