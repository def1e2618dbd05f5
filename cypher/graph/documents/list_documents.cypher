MATCH (document:Document) WHERE document.space IN $spaces AND document.scope IN $scope_keys AND document.state IN $states
ORDER BY document.at, document.title, document.uid SKIP $offset LIMIT $limit
RETURN collect(document.uid)
