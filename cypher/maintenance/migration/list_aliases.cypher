MATCH (item:Item) USING INDEX item:Item(space) WHERE item.space = $space AND item.uid > $after AND item.kind = 'alias'
  AND NOT item:Passage
ORDER BY item.uid LIMIT $limit
RETURN item.uid AS key, $edge_size * COUNT { (item)-[:ALIAS_OF]->()<-[:SAID_BY]-() } AS size
