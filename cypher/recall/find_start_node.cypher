// An entity is visible only through an item. With $is_resolved, the caller has already checked the node's visibility.
CALL () {
  MATCH (node:Item {uid: $uid}) WHERE $is_resolved OR NOT node:Entity|Alias|Passage RETURN node
  UNION MATCH (node:Document {uid: $uid}) RETURN node
  UNION MATCH (node:Fact {uid: $uid}) RETURN node
  UNION MATCH (node:Session {uid: $uid}) RETURN node
}
FILTER node.scope IN $scope_keys
RETURN elementId(node)
