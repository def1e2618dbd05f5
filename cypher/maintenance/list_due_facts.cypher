MATCH (subject)-[:HAS_FACT]->(fact:Fact) WHERE fact.changes_at <= $now AND fact.space = $space
RETURN DISTINCT subject.uid AS subject_uid, fact.predicate AS predicate_key
