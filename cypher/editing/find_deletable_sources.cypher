// A chunk can be deleted only with its document.
UNWIND $uids AS uid
MATCH (source:Item {uid: uid}) WHERE source:Message|Event AND source.scope IN $scope_keys
RETURN collect(uid)
