// A space that is being imported is made active, so that a space transaction can load it. save_progress reverts that
// before the commit, so no other transaction sees it.
MATCH (space:Space {name: $name}) WHERE space.format IS NULL
  AND CASE WHEN $restore_id IS NULL THEN space.state = 'active' ELSE space.restoring = $restore_id END
SET space.state = 'active'
RETURN coalesce(space.migration_phase, 0) AS phase_index, coalesce(space.migration_cursor, '') AS cursor
