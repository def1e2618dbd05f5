MATCH (space:Space {state: 'active'})
MATCH (node:<label> {space: space.key})
RETURN count(node) AS node_count, sum(COUNT { (node)-->() }) AS edge_count
