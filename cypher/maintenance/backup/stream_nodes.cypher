MATCH (node:<label> {space: $space})
RETURN labels(node) AS labels, node {.*, embedding_a: null, embedding_b: null} AS properties
