MATCH (alias:Alias {space: $space, speaker: $speaker})-[:ALIAS_OF]->(entity) WHERE alias.scope IN $scope_keys
RETURN entity.uid LIMIT 1
