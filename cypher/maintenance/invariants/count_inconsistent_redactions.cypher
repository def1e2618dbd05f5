MATCH (item:Item {space: $space}) WHERE NOT item:Passage AND (
  (item.state = 'muted' AND item.original_text IS NULL)
  OR (item.original_text IS NOT NULL AND (item.redactions IS NULL OR item.original_text = item.text))
  OR (item:FactVersion AND (item.state = 'retracted') <> (item.retracted_at IS NOT NULL))
  OR (item:FactVersion AND item.stated_at IS NULL AND NOT EXISTS { (item)-[:FROM]->() })
)
RETURN count(item) AS count, min(item.uid) AS example
