MATCH (item:Item {unembedded: true}) WHERE NOT item.uid IN $skipped_uids
WITH item LIMIT $limit
RETURN collect(item.uid)
