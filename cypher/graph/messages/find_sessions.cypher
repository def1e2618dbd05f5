MATCH (session:Session) USING INDEX session:Session(space, name)
WHERE session.space = $space AND session.name IN $names
RETURN session.uid AS uid, session.name AS name, session.scope AS scope,
  session.provisional IS NOT NULL AS is_provisional, session.summary_epoch IS NOT NULL AS has_redactions,
  session.moving_from AS moving_from
