UNWIND $uids AS uid
MATCH (source:Item {uid: uid}) WHERE source.scope IN $scope_keys
RETURN count(source)
