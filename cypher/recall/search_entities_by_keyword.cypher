UNWIND $lucene_queries AS lucene_query
CALL db.index.fulltext.queryNodes('graphmem_item_terms', lucene_query, {limit: $limit}) YIELD node AS name
WITH name, count(*) AS match_count
ORDER BY match_count DESC, name.tokens
RETURN collect(coalesce([(name)-[:ALIAS_OF]->(entity) | entity.uid][0], name.uid))
