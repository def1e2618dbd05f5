MATCH (item:Item {uid: $uid})
SET item.text = $text, item.tokens = $tokens,
  item[CASE item.state WHEN 'active' THEN 'terms' ELSE 'dormant_terms' END] = $terms,
  item.unembedded = CASE WHEN $vector IS NULL THEN true END
FILTER $vector IS NOT NULL
CALL db.create.setNodeVectorProperty(item, 'embedding_<slot>', $vector)
