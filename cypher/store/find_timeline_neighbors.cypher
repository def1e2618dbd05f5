// '0' is the character after '/', so every position on a timeline sorts between timeline + '/' and timeline + '0'.
UNWIND $lookups AS lookup
WITH lookup[0] AS position, lookup[1] + '/' AS lower_bound, lookup[1] + '0' AS upper_bound
OPTIONAL CALL (position, lower_bound) {
  MATCH (before:Item) USING INDEX before:Item(position)
  WHERE lower_bound < before.position < position
  RETURN before ORDER BY before.position DESC LIMIT 1
}
OPTIONAL CALL (position, upper_bound) {
  MATCH (after:Item) USING INDEX after:Item(position)
  WHERE position < after.position < upper_bound
  RETURN after ORDER BY after.position LIMIT 1
}
RETURN position, before.uid AS previous_uid, after.uid AS next_uid
