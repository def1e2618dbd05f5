UNWIND $uids AS uid
MATCH (item:Item {uid: uid}) WHERE item:Event|Chunk AND item.scope IN $scope_keys
RETURN collect(DISTINCT uid)
