MATCH (record:Receipt) WHERE record.uid IN $uids
RETURN record.uid AS uid, record.digest AS digest, record.results AS results
