// Latest merge first. A merge is visible only if it moved an edge of an item that this agent can read.
MATCH (source:Item) USING INDEX source:Item(scope, kind, at)
WHERE source.scope = $scope AND source.kind = 'entity' AND source.at IS NOT NULL
  AND source.state = 'archived' AND (source.uid = $name OR source.key = $key)
MATCH (source)-[merge:MERGED_INTO]->(target)
WHERE EXISTS {
  (target)-[edge:MENTIONS|SAID_BY|HAS_FACT|REFERS_TO]-(item) WHERE source.uid IN edge.merged_from AND item.scope IN $scope_keys
}
RETURN source.uid AS uid, source.text AS name, target.uid AS target_uid
ORDER BY merge.at DESC
