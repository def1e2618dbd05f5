MATCH (document:Document {uid: $uid})
SET document.scope = $scope
