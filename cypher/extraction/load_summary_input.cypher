MATCH (document:Document {uid: $uid}) WHERE document.unsummarised AND document.scope IN $scope_keys
RETURN document.revision AS revision, document.title AS title, left(document.text, $max_chars) AS text
