// A constraint's index is created in a separate transaction. One that a crash leaves behind blocks the constraint.
SHOW INDEXES YIELD id, name, owningConstraint, populationPercent
WHERE name IN $constraints AND owningConstraint IS NULL AND populationPercent = 100
RETURN id, name
