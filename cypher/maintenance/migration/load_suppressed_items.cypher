UNWIND $uids AS uid
MATCH (item:Item {uid: uid})
RETURN uid, size(item.text) AS text_length, item.forgotten IS NOT NULL AS is_permanent, COLLECT {
  MATCH (item)<-[:FROM*1..2]-(cause) WHERE cause.state IN ['archived', 'retracted']
  RETURN DISTINCT cause.uid
} AS cause_uids
