MATCH (fact:Fact) USING INDEX fact:Fact(space) WHERE fact.space = $space
MATCH (subject)-[:HAS_FACT]->(fact)
WITH subject.uid + '/' + fact.predicate AS key, collect(fact.uid) AS fact_uids WHERE key > $after
ORDER BY key LIMIT $limit
RETURN key, $version_size * COUNT { UNWIND fact_uids AS fact_uid MATCH (:FactVersion {fact: fact_uid}) } AS size
