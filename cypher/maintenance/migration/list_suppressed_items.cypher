// Format 2 suppressed an archived or pending item once it became active, if it had a cause.
MATCH (item:Item) USING INDEX item:Item(space) WHERE item.space = $space AND item.uid > $after AND (
  item.state = 'muted' OR item.forgotten IS NOT NULL OR (item.state IN ['archived', 'pending']
    AND EXISTS { (item)<-[:FROM*1..2]-(cause WHERE cause.state IN ['archived', 'retracted']) })
) AND NOT item:Passage
ORDER BY item.uid LIMIT $limit
RETURN item.uid AS key, coalesce(item.size, size(item.text)) AS size
