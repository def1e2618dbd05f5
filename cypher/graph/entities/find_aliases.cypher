MATCH (:Item {uid: $entity})<-[:ALIAS_OF]-(alias {key: $key}) WHERE alias.scope IN $scope_keys
RETURN alias.uid AS uid, alias.speaker AS speaker_id
