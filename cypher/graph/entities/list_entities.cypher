MATCH (entity:Item) USING INDEX entity:Item(scope, kind, at)
WHERE entity.scope = $scope AND entity.kind = 'entity' AND entity.at IS NOT NULL
RETURN collect(entity.uid)
