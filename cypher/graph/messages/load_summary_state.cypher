MATCH (session:Session {uid: $uid})
RETURN session.summary AS summary, session.summary_until AS until, session.summary_window AS window,
  coalesce(session.summary_epoch, 0) AS epoch,
  coalesce(session.flushed_from = coalesce(session.summary_until, ''), false) AS is_flushed,
  [(session)-[:CONTINUES]->(earlier) | earlier.uid][0] AS continued_session_uid,
  [(session)-[:CONTINUES]->(earlier) | earlier.scope][0] AS continued_scope
