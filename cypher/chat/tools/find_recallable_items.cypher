CALL () {
  MATCH (item:Item {uid: $id}) RETURN item
  UNION
  MATCH (item:Message {space: $space, message_id: $id}) RETURN item
}
FILTER item.scope IN $scope_keys AND item.state = 'active' AND NOT item:Passage
RETURN item.uid AS uid, item.kind AS kind, coalesce(item.original_text, item.text) AS text, item.timeline AS timeline,
  item.redactions AS redactions
ORDER BY item.at DESC
