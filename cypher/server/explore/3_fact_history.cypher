// A fact's history, from its current value back
MATCH (space:Space) WHERE space.name STARTS WITH ''
MATCH (fact:Fact {space: space.key}) WHERE fact.predicate STARTS WITH ''
MATCH path = (:Entity)-[:HAS_FACT]->(fact)-[:CURRENT]->()-[:SUPERSEDES]->{0,20}()
RETURN path ORDER BY length(path) DESC LIMIT 25
