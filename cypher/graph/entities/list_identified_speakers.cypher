// A speaker whose id is only the display name is omitted: it may be a misspelling of another speaker.
MATCH (alias:Alias) USING INDEX alias:Alias(space, speaker)
WHERE alias.space = $space AND alias.speaker IS NOT NULL AND alias.speaker <> alias.text AND alias.scope IN $scope_keys
MATCH (alias)-[:ALIAS_OF]->(entity)
RETURN collect(DISTINCT entity.uid)
