// Where a fact came from
MATCH (space:Space) WHERE space.name STARTS WITH ''
MATCH (version:FactVersion {space: space.key}) WHERE version.text CONTAINS ''
MATCH path = (version)-[:FROM]->{1,2}()-[:IN|PART_OF]->{0,1}()
RETURN path ORDER BY version.recorded_at DESC LIMIT 25
