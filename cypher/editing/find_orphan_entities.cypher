UNWIND $uids AS uid
MATCH (entity:Item {uid: uid})
WITH DISTINCT entity
LET is_orphan = NOT EXISTS { (entity)-[:MENTIONS|REDACTED_MENTION|SAID_BY|HAS_FACT|REFERS_TO]-() }
LET display_names = COLLECT {
  MATCH (entity)<-[:ALIAS_OF]-(alias) WHERE alias.speaker IS NOT NULL
  RETURN alias {.uid, .scope, .speaker, is_used: EXISTS {
    MATCH (entity)<-[:SAID_BY]-(message)
    WHERE message.scope = alias.scope AND message.speaker = alias.speaker
      AND toLower(coalesce(message.name, message.speaker)) = toLower(alias.text)
  }}
}
// An unused display name is kept if it is all that maps the speaker id of remaining messages to the entity.
LET unused_uids = [
  name IN display_names WHERE NOT name.is_used AND (
    any(other IN display_names WHERE other.is_used AND other.scope = name.scope AND other.speaker = name.speaker)
    OR NOT EXISTS { (entity)<-[:SAID_BY]-(message WHERE message.scope = name.scope AND message.speaker = name.speaker) }
  ) | name.uid
]
LET names = CASE WHEN is_orphan THEN [(entity)<-[:ALIAS_OF|MERGED_INTO]-(name) | name.uid] ELSE unused_uids END
RETURN collect(CASE WHEN is_orphan THEN entity.uid END) AS entity_uids, coll.flatten(collect(names)) AS name_uids,
  collect(CASE WHEN NOT is_orphan AND names <> [] THEN entity.uid END) AS speaker_uids
