// A summary for a larger window replaces the stored one, which covers more messages than that window needs to evict.
MATCH (session:Session {uid: $session})
WHERE coalesce(session.summary_epoch, 0) = $epoch
  AND (coalesce(session.summary_until, '') IN [coalesce($since, ''), $until] OR $window > session.summary_window)
SET session.summary = $summary, session.summary_until = $until, session.summary_window = $window
