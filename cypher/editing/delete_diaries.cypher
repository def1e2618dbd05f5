MATCH (diary:Diary {space: $space})
FOREACH (event IN [(diary)-[:TELLS]->(event) | event] | SET event.untold = true)
DETACH DELETE diary
