FILTER $space = '' OR EXISTS { (:Space {key: $space, state: 'active'}) }
MERGE (job:Job {uid: $uid})
SET job.space = $space, job.kind = $kind, job.reason = $reason, job.failures = coalesce(job.failures, 0) + 1
LET backoff = $initial_backoff * 2 ^ (job.failures - 1)
SET job.holder = null,
  job.free_at = $now + duration({seconds: CASE WHEN backoff < $max_backoff THEN backoff ELSE $max_backoff END})
