MATCH (space:Space {key: $space})
SET space += $properties
