UNWIND $rows AS row
CREATE (record:Receipt) SET record = row
