UNWIND $searches AS search
UNWIND $scope_keys AS scope
// A composite index seeks by one bound only, so scan backwards from search.end and filter by search.start afterwards.
CALL (search, scope) {
  MATCH (item:Item) USING INDEX item:Item(scope, kind, at)
  WHERE item.scope = scope AND item.kind = search.kind AND item.at < search.end
    AND item.state = 'active' AND NOT item:Passage
  RETURN item ORDER BY item.scope DESC, item.kind DESC, item.at DESC LIMIT $limit
}
FILTER item.at >= search.start
RETURN item.uid AS uid, item.kind AS kind, item.tokens AS tokens, item.timeline AS timeline,
  item.at.epochMillis AS at_ms, item.speaker AS speaker
