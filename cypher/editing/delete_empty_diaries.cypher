MATCH (diary:Diary {space: $space}) WHERE diary.text IS NULL AND NOT EXISTS { (diary)-[:TELLS]->() }
DELETE diary
