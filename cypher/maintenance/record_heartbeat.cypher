MERGE (worker:Worker {uid: $uid})
SET worker.alive_until = $until
WITH count(*) AS heartbeat_count
OPTIONAL MATCH (expired:Worker) WHERE expired.alive_until <= $now
DELETE expired
WITH count(*) AS expired_count
// A job that no worker has leased for a day has no pending work.
OPTIONAL MATCH (stale:Job) WHERE stale.free_at < $now - duration('P1D')
DELETE stale
