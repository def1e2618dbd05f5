UNWIND $lookups AS lookup
CALL db.index.fulltext.queryNodes('graphmem_item_terms', lookup) YIELD node AS item
// An item that already mentions another entity of this name keeps that link only.
FILTER NOT EXISTS { (item)-[:MENTIONS|REFERS_TO]->(entity WHERE entity.uid = $entity OR entity.key = $key) }
RETURN item.uid AS uid, item.text AS text, item.value AS fact_value, item.scope AS scope
