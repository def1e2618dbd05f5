MATCH (fact:Fact) WHERE fact.space IN $spaces AND fact.scope IN $scope_keys
MATCH (subject)-[:HAS_FACT]->(fact)
RETURN collect(DISTINCT subject.uid)
