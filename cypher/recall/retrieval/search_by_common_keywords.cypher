// Tests three sets of items for $common_terms: the best full-text matches, the newest items, and $uids.
CALL () {
  UNWIND $searches AS search
  CALL db.index.fulltext.queryNodes('graphmem_item_terms', search.lucene_query, {limit: $limit}) YIELD node AS item
  RETURN item
  UNION
  UNWIND $searches AS search
  UNWIND $scope_keys AS scope
  CALL (search, scope) {
    MATCH (item:Item) USING INDEX item:Item(scope, kind, at)
    WHERE item.scope = scope AND item.kind = search.kind AND item.at IS NOT NULL AND item.terms IS NOT NULL
    RETURN item ORDER BY item.scope DESC, item.kind DESC, item.at DESC LIMIT $limit
  }
  RETURN item
  UNION
  UNWIND $uids AS uid
  MATCH (item:Item {uid: uid})
  RETURN item
}
LET padded_terms = item.terms + ' '
LET term_indexes = [term IN $common_terms WHERE padded_terms CONTAINS term.suffix | term.index]
FILTER term_indexes <> []
RETURN item.uid AS uid, item.kind AS kind, item.tokens AS tokens, item.timeline AS timeline,
  item.at.epochMillis AS at_ms, item.speaker AS speaker, term_indexes
