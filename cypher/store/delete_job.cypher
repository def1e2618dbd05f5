MATCH (job:Job {uid: $uid})
DELETE job
