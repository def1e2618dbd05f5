UNWIND $pairs AS pair
MATCH (item:Item {uid: pair[0]})
MATCH (source:Item {uid: pair[1]})
RETURN item.uid AS item_uid, source.uid AS source_uid, item.kind AS kind, coalesce(item.value, item.text) AS text,
  item.origin AS origin, EXISTS { (item)-[:FROM {essential: true}]->(source) } AS is_essential
