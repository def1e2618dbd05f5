UNWIND $uids AS uid
MATCH (chunk:Item {uid: uid}) WHERE chunk.scope IN $scope_keys
RETURN uid, chunk.timeline AS document_uid, chunk.first_line AS first_line, chunk.last_line AS last_line
