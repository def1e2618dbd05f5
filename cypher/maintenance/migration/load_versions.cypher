UNWIND $uids AS uid
MATCH (requested:Item {uid: uid})
OPTIONAL MATCH (target:Item {uid: requested.edits}) WHERE target.space = $space AND target:FactVersion
UNWIND [requested, target] AS version
WITH DISTINCT version WHERE version IS NOT NULL
MATCH (subject)-[edge:HAS_FACT]->(fact:Fact {uid: version.fact}) USING INDEX SEEK fact:Fact(uid)
RETURN version.uid AS uid, version.scope AS scope, fact.uid AS fact_uid, fact.predicate AS predicate_key,
  subject.uid AS subject_uid, coalesce(edge.merged_from, []) AS merged_from,
  version.text AS text, version.tokens AS tokens, version.predicate AS predicate,
  version.value AS value, version.origin AS origin, version.at AS at, version.recorded_at AS recorded_at,
  version.seq AS seq, version.tie_order AS tie_order, version.replaces AS replaces, version.operation AS operation,
  [(version)-[:TARGETS]->(other) | other.uid] AS target_uids, version.edits AS edited_uid,
  version.standalone IS NOT NULL AS is_standalone, version.state = 'retracted' AS retracted,
  version.void IS NOT NULL AS reverted,
  COLLECT { MATCH (version)-[:FROM]->(source) RETURN DISTINCT source.scope } AS source_scopes
