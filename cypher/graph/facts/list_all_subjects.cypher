MATCH (subject)-[:HAS_FACT]->(:Fact {space: $space})
RETURN collect(DISTINCT subject.uid)
