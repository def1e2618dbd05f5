MATCH (source:Item {uid: $source})
MATCH (target:Item {uid: $target})
// Only CAUSED_BY has a direction.
FILTER $relation = 'CAUSED_BY' OR NOT EXISTS { (target)-[:$($relation)]->(source) }
MERGE (source)-[:$($relation)]->(target)
