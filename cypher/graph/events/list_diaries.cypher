// The stored text is withheld from a reader who cannot read each of its events.
MATCH (diary:Diary {space: $space}) WHERE diary.agent = $agent AND diary.day = coalesce($day, diary.day)
LET is_readable = NOT EXISTS { (diary)-[:TELLS]->(event WHERE NOT event.scope IN $scope_keys) }
RETURN diary.day AS day, CASE WHEN is_readable THEN diary.text END AS text ORDER BY day
