// An agent's timeline, with who and what each event mentions
MATCH (space:Space) WHERE space.name STARTS WITH ''
MATCH (event:Event {space: space.key, state: 'active'}) WHERE event.agent STARTS WITH ''
WITH event ORDER BY event.at DESC LIMIT 20
OPTIONAL MATCH path = (event)-[:PREVIOUS|CAUSED_BY|MENTIONS]->()
RETURN event, path
