MATCH (source:Item {uid: $source})-[merge:MERGED_INTO]->(target WHERE target.uid = $target)
DELETE merge
SET source.head = $name_prefix
WITH source, target
MATCH (target)-[old_edge]-(other) WHERE source.uid IN old_edge.merged_from
LET earlier_merges = old_edge.merged_from[..coll.indexOf(old_edge.merged_from, source.uid)], outgoing = startNode(old_edge) = target
LET start = CASE WHEN outgoing THEN source ELSE other END, end = CASE WHEN outgoing THEN other ELSE source END
CREATE (start)-[:$(type(old_edge)) {merged_from: CASE WHEN earlier_merges <> [] THEN earlier_merges END}]->(end)
DELETE old_edge
