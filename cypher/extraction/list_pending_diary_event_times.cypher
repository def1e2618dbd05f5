MATCH (event:Event {untold: true}) WHERE event.scope IN $scope_keys AND event.agent = $agent AND event.state = 'active'
RETURN collect(event.at.epochMillis)
