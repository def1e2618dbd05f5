MATCH (item:Item {space: $space}) WHERE (item:Message OR item:Event)
OPTIONAL CALL (item) {
  MATCH (before:Item) USING INDEX before:Item(position) WHERE item.timeline + '/' < before.position < item.position
  RETURN before ORDER BY before.position DESC LIMIT 1
}
FILTER [(item)-[:PREVIOUS]->(earlier) | earlier] <> CASE WHEN before IS NULL THEN [] ELSE [before] END
  OR before.at > item.at OR (item.position IS NULL) <> (item.state = 'archived')
RETURN count(item) AS count, min(item.uid) AS example
