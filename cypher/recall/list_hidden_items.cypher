// Returns the verbatim texts that the full-text index lacks, in whole or in part.
MATCH (item:Item) USING INDEX item:Item(scope, kind, at)
WHERE item.scope IN $scope_keys AND item.kind IN $kinds AND item.at IS NOT NULL AND NOT item:Passage
  AND (item.state <> 'active' OR item.original_text IS NOT NULL)
RETURN item.uid AS uid, coalesce(item.original_text, item.text) AS text
