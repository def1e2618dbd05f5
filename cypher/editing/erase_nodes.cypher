// Deletes up to $limit nodes, and stops after $max_chars, because the transaction holds their properties in the heap.
MATCH (node:<label> {space: $space}) WHERE coalesce(node.kind, '-') <> $skipped_kind
WITH node LIMIT $limit
WITH collect(node) AS nodes
LET batch = reduce(total = {count: 0, chars: 0}, node IN nodes | CASE
  WHEN total.chars > $max_chars THEN total
  ELSE {count: total.count + 1, chars: total.chars + coalesce(node.size, size(node.content), 0)}
END)
FOREACH (node IN nodes[..batch.count] | DETACH DELETE node)
RETURN batch.count
