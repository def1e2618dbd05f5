MATCH (node:<label> {space: $space})-->(other) WHERE coalesce(other.space, other.key, '') <> $space
RETURN count(node) AS count, min(node.uid) AS example
