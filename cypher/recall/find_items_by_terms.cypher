UNWIND $lucene_queries AS lucene_query
CALL db.index.fulltext.queryNodes('graphmem_item_terms', lucene_query) YIELD node AS item
RETURN collect(item.uid)
