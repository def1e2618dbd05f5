UNWIND $changes AS change
MATCH (item:Item {uid: change.item_uid})-[old_edge:MENTIONS|REDACTED_MENTION]->(entity WHERE entity.uid = change.entity_uid)
WHERE type(old_edge) <> change.type
CREATE (item)-[:$(change.type) {merged_from: old_edge.merged_from}]->(entity)
DELETE old_edge
