// A cause that has been deleted gets no edge, which makes its redaction permanent.
UNWIND $edges AS edge
MATCH (cause:Item {uid: edge[0]})
MATCH (item:Item {uid: edge[1]})
MERGE (cause)-[:REDACTS]->(item)
