SHOW TRANSACTIONS YIELD transactionId AS id, metaData WHERE metaData.graphmem_call = $call_id
TERMINATE TRANSACTIONS id YIELD message
RETURN message
