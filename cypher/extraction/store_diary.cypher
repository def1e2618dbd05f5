FILTER $uids <> []
MERGE (diary:Diary {uid: $diary.uid})
SET diary = $diary
WITH diary
UNWIND $uids AS uid
MATCH (event:Item {uid: uid})
REMOVE event.untold
MERGE (diary)-[:TELLS]->(event)
