UNWIND $frontier_ids AS element_id
MATCH (node) WHERE elementId(node) = element_id
MATCH (node)-[edge]-(neighbor)
WHERE NOT type(edge) IN ['MERGED_INTO', 'REDACTS', 'REDACTED_MENTION'] AND neighbor.scope IN $scope_keys AND NOT neighbor:Passage
  AND NOT (neighbor:Item AND neighbor.state = 'pending') AND NOT elementId(neighbor) IN $visited_ids
WITH DISTINCT neighbor LIMIT $limit
RETURN collect(elementId(neighbor))
