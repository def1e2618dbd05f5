MATCH (entity:Item {uid: $uid})
RETURN (entity.category = $kind OR entity.guessed IS NOT NULL)
  AND NOT EXISTS { (entity)-[:HAS_FACT|ALIAS_OF|SAID_BY]-() }
  AND NOT EXISTS { (entity)<-[:MENTIONS]-(:Event) }
