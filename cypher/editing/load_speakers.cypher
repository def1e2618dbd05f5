UNWIND $uids AS uid
MATCH (person:Item {uid: uid})
RETURN uid, person.text AS name, COLLECT {
  MATCH (person)<-[:ALIAS_OF]-(alias) WHERE alias.speaker IS NOT NULL
  RETURN {uid: alias.uid, name: alias.text, speaker_id: alias.speaker, scope: alias.scope} ORDER BY alias.seq
} AS aliases
