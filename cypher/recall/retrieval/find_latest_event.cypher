MATCH (event:Item) USING INDEX event:Item(position)
WHERE $timeline + '/' < event.position < $timeline + '0' AND event.state = 'active' AND event.scope IN $scope_keys
RETURN event.uid ORDER BY event.position DESC LIMIT 1
