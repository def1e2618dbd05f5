UNWIND $selectors AS selector
MATCH (subject:Item {uid: selector.subject_uid})-[edge:HAS_FACT]->(fact)
WHERE fact.space = selector.space AND fact.scope IN $scope_keys
  AND (selector.predicate_keys IS NULL OR fact.predicate IN selector.predicate_keys)
RETURN DISTINCT fact.uid AS uid, fact.scope AS scope, fact.predicate AS predicate_key, subject.uid AS subject_uid,
  subject.text AS subject, fact.changes_at AS changes_at, coalesce(edge.merged_from, []) AS merged_from
