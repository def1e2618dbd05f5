UNWIND $rows AS row
MATCH (session:Session {uid: row.uid})
SET session.scope = row.scope, session.provisional = row.provisional
