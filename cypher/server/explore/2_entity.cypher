// An entity's neighbourhood: the best connected one, unless you name another
MATCH (space:Space) WHERE space.name STARTS WITH ''
MATCH (entity:Entity {space: space.key}) WHERE entity.text STARTS WITH ''
WITH entity ORDER BY COUNT { (entity)--() } DESC LIMIT 1
MATCH path = (entity)--()-[:CURRENT]->{0,1}()
RETURN path LIMIT 50
