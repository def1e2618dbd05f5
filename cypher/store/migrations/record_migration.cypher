MERGE (store:Store {name: 'graphmem'})
ON CREATE SET store.format = $format, store.generation = 0, store.slot = 'a'
SET store.format = CASE WHEN store.format < $format THEN $format ELSE store.format END
MERGE (migration:Migration {format: $format})
ON CREATE SET migration.name = $name, migration.at = datetime.statement('UTC')
