UNWIND $uids AS uid
MATCH (document:Document {uid: uid}) WHERE document.scope IN $scope_keys
RETURN uid, document.scope AS scope, document.title AS title, document.source AS source, document.format AS format,
  document.state AS state, document.reason AS reason, document.summary AS summary, document.keywords AS keywords,
  document.tokens AS tokens, document.at AS at, document.updated_at AS updated_at, document.metadata AS metadata
