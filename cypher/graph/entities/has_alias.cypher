MATCH (:Item {uid: $entity})<-[:ALIAS_OF]-(alias {key: $key, scope: $scope})
RETURN count(alias) > 0
