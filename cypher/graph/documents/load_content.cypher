UNWIND $uids AS uid
MATCH (document:Document {uid: uid}) WHERE document.scope IN $scope_keys
RETURN uid, document.text AS text, CASE WHEN $original THEN document.original END AS original
