MATCH (message:Item {uid: $uid})
RETURN message.digest AS digest, message.position AS position, message.timeline AS timeline
