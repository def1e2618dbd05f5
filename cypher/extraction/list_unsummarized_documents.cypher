MATCH (document:Document {space: $space}) WHERE document.unsummarised AND document.scope IN $scope_keys
RETURN collect(document.uid)
