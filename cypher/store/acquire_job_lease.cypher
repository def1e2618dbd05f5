// The first SET locks the node, so the lease is read after any concurrent acquisition has committed.
MERGE (job:Job {uid: $uid})
SET job.space = $space, job.kind = $kind
FILTER job.free_at IS NULL OR job.free_at <= $now OR job.holder = $lease_owner
SET job.holder = $lease_owner, job.free_at = $until
RETURN true
