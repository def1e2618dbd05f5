// A space that is partly erased or partly imported can only be erased, which needs no migration.
MATCH (space:Space {state: 'active'}) WHERE space.format IS NULL
RETURN collect(space.name)
