// The key sorts as (at, seq), which puts a version before its edits. The added constants give each number a fixed width.
MATCH (item:Item) USING INDEX item:Item(space) WHERE item.space = $space AND item.kind = 'fact' AND NOT item:Passage
WITH item, toString(item.at.epochSeconds + 200000000000) + toString(item.at.nanosecond + 1000000000)
  + toString(item.seq + 1000000000000000000) + '/' + item.uid AS key
WHERE key > $after
ORDER BY key LIMIT $limit
RETURN key, size(item.text) + $edge_size * COUNT { (item)-[:FROM]->() } AS size
