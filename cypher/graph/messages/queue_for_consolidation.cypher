// Marks messages for consolidation, and adds the gaps between them to their sessions' conversation time.
UNWIND $uids AS uid
MATCH (message:Item {uid: uid})
SET message.uncovered = message.position
ORDER BY message.at
WITH message.timeline AS timeline, collect(message.at) AS times
MATCH (session:Session {uid: timeline})
LET seconds = [time IN times | time.epochSeconds]
LET gaps = [
  i IN range(0, size(seconds) - 1) | seconds[i] - CASE i WHEN 0 THEN session.last_at.epochSeconds ELSE seconds[i - 1] END
]
SET session.waiting = true,
  session.last_at = CASE WHEN session.last_at > times[-1] THEN session.last_at ELSE times[-1] END,
  session.talk_seconds = reduce(
    total = coalesce(session.talk_seconds, 0),
    gap IN gaps | total + CASE WHEN 0 < gap <= $max_gap_seconds THEN gap ELSE 0 END
  )
