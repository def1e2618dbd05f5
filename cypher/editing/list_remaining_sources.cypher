UNWIND $uids AS uid
MATCH (event:Item {uid: uid})-[:FROM]->(source) WHERE event:Event AND $removed[source.uid] IS NULL
  AND source.kind = 'message' AND source.state <> 'unindexed'
RETURN collect(DISTINCT source.uid)
