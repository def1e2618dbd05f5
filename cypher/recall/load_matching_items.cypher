UNWIND $uids AS uid
MATCH (item:Item {uid: uid}) WHERE item.scope IN $scope_keys AND NOT coalesce(item.operation, '') IN ['end', 'cancel']
RETURN uid, coalesce(item.message_id, uid) AS id, item.kind AS kind, coalesce(item.original_text, item.text) AS text,
  item.at AS at, coalesce(item.name, item.speaker, item.role, item.heading) AS label
ORDER BY at, item.seq
