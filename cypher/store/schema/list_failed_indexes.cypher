SHOW INDEXES YIELD name, state WHERE state = 'FAILED' AND name STARTS WITH 'graphmem_'
RETURN collect(name)
