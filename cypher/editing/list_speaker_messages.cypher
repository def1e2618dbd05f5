MATCH (message:Message) USING INDEX message:Message(space, speaker)
WHERE message.space = $space AND message.speaker = $speaker AND message.scope IN $scope_keys
  AND message.timeline = coalesce($timeline, message.timeline)
WITH message LIMIT $limit
RETURN collect(message.uid)
