MATCH (document:Document) WHERE document.identity IN $identities
RETURN document.identity AS identity, document.scope AS scope, document.uid AS uid,
  CASE document.state WHEN 'ready' THEN document.revision END AS ready_revision
