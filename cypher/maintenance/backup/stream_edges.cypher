MATCH (start:<label> {space: $space})-[edge]->(end) WHERE end.space = $space
RETURN start.uid AS start_uid, type(edge) AS type, [label IN $labels WHERE label IN labels(end)][0] AS end_label,
  end.uid AS end_uid, properties(edge) AS properties
