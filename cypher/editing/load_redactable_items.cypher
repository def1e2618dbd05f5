UNWIND $uids AS uid
MATCH (item:Item {uid: uid})
RETURN uid, coalesce(item.original_text, item.text) AS text, item.text AS indexed_text, item.redactions AS redactions,
  item.scope AS scope, item.kind AS kind, item.state AS state, item.role AS role, item.origin AS origin,
  item.heading AS heading, coalesce(item.header, item.emotion, '') AS keywords,
  coll.flatten([field IN [item.people, item.places, item.objects, item.topics, item.organizations] WHERE field IS NOT NULL]) AS names
