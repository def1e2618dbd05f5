MATCH (subject:Item {uid: $subject})
MERGE (fact:Fact {uid: $fact.uid})
ON CREATE SET fact = $fact
MERGE (subject)-[edge:HAS_FACT]->(fact)
ON CREATE SET edge.merged_from = $merged_from
