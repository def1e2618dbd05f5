MATCH (message:Message) USING INDEX message:Message(space, speaker)
WHERE message.space = $space AND message.speaker = $speaker AND NOT message.scope IN $scope_keys
RETURN count(message)
