MATCH (session:Session {uid: $session})
MATCH (earlier:Session {uid: $earlier})
WHERE NOT EXISTS { (earlier)-[:CONTINUES*0..]->(session) } AND NOT EXISTS { (session)-[:CONTINUES]->(other WHERE other <> earlier) }
MERGE (session)-[:CONTINUES]->(earlier)
RETURN true
