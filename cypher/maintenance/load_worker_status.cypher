RETURN COUNT { MATCH (worker:Worker) WHERE worker.alive_until > $now } AS worker_count,
  COLLECT { MATCH (job:Job) WHERE job.reason IS NOT NULL RETURN DISTINCT job.kind + ': ' + job.reason LIMIT 10 } AS failures
