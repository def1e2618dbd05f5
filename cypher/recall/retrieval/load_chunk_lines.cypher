UNWIND $uids AS uid
MATCH (chunk:Item {uid: uid})
RETURN uid, chunk.first_line AS first_line, chunk.last_line AS last_line
