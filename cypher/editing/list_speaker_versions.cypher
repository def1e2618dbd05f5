MATCH (:Alias {space: $space, speaker: $speaker})-[:ALIAS_OF]->(person)
WITH DISTINCT person
MATCH (person)-[:HAS_FACT]->(fact)
MATCH (version:FactVersion {fact: fact.uid})
WITH version LIMIT $limit
RETURN collect(version.uid)
