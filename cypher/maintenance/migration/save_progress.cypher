MATCH (space:Space {key: $space})
SET space.migration_phase = $phase_index, space.migration_cursor = $cursor, space.format = $format,
  space.state = CASE WHEN space.restoring IS NULL THEN 'active' ELSE 'erasing' END
