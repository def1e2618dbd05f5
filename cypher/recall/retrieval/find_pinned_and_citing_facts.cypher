RETURN COLLECT {
  MATCH (version:FactVersion) USING INDEX version:FactVersion(scope, pinned, scope_until)
  WHERE version.scope IN $scope_keys AND version.pinned = true AND version.scope_until > $since AND version.state = 'active'
  RETURN version.uid
} AS pinned_uids, COLLECT {
  UNWIND $source_uids AS source_uid
  MATCH (:Item {uid: source_uid})<-[:FROM*1..2]-(version:FactVersion)
  WHERE version.scope IN $scope_keys AND version.state = 'active'
  RETURN DISTINCT {source_uid: source_uid, version_uid: version.uid}
} AS citations
