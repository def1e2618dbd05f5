UNWIND $edges AS edge
MATCH (source:Item {uid: edge[0]})
MATCH (target:Item {uid: edge[2]})
CREATE (source)-[:$(edge[1])]->(target)
