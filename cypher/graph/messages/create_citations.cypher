UNWIND $rows AS row
WITH DISTINCT row
MATCH (item:Item {uid: row.item_uid})
MATCH (source:Item {uid: row.source_uid})
FILTER NOT EXISTS {
  (source)<-[citation:FROM WHERE citation.at = row.at AND coalesce(citation.group, '') = coalesce(row.group, '')]-(item)
}
CREATE (item)-[:FROM {offsets: row.spans, at: row.at, group: row.group}]->(source)
