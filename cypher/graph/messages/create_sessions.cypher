MATCH (space:Space {key: $space})
UNWIND $rows AS row
CREATE (session:Session)-[:IN]->(space)
SET session = row
