// Return a row to only one caller for each value of `$since`, the position at which the stored summary ends.
MATCH (session:Session {uid: $session})
WHERE session.flushed_from IS NULL OR session.flushed_from <> coalesce($since, '')
SET session.flushed_from = coalesce($since, '')
RETURN true
