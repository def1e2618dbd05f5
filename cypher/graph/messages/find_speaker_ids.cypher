// A speaker id that is also the display name is omitted: one that differs from it only in case is another person's.
MATCH (alias:Alias) USING INDEX alias:Alias(head)
WHERE alias.head = $prefix AND alias.key = $key AND alias.speaker <> alias.text AND alias.scope IN $scope_keys
RETURN collect(DISTINCT alias.speaker)
