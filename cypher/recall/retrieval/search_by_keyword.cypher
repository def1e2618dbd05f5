UNWIND $searches AS search
CALL db.index.fulltext.queryNodes('graphmem_item_terms', search.lucene_query, {limit: $limit}) YIELD node AS item
WITH item, collect(search.term_index) AS term_indexes
RETURN item.uid AS uid, item.kind AS kind, item.tokens AS tokens, item.timeline AS timeline,
  item.at.epochMillis AS at_ms, item.speaker AS speaker, term_indexes
