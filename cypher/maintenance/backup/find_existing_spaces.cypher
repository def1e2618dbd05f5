MATCH (space:Space) WHERE space.name IN $names AND space.state = 'active'
RETURN collect(space.name)
