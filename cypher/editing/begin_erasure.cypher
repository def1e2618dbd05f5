MATCH (space:Space {name: $name})
SET space.state = 'erasing'
REMOVE space.restoring
RETURN space.key
