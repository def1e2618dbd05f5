CALL () {
  CALL () {
    UNWIND $whole_fact_uids AS fact_uid
    MATCH (selected:FactVersion) USING INDEX selected:FactVersion(fact) WHERE selected.fact = fact_uid
    RETURN selected
    UNION
    UNWIND $fact_uids AS fact_uid
    MATCH (selected:FactVersion) USING INDEX selected:FactVersion(fact, scope_until)
    WHERE selected.fact = fact_uid AND selected.scope_until >= $since
    RETURN selected
    UNION
    UNWIND $uids AS uid
    MATCH (selected:Item {uid: uid}) WHERE selected:FactVersion
    RETURN selected
  }
  UNWIND [selected] + [(selected)<-[:TARGETS]-(other) | other] AS version
  RETURN version, version = selected AS is_selected
  UNION
  // Each probe is an exclusive lower and upper bound.
  UNWIND $probes AS probe
  WITH probe[0] AS lower_bound, probe[1] AS upper_bound
  CALL (lower_bound, upper_bound) {
    MATCH (version:FactVersion) USING INDEX version:FactVersion(boundary)
    WHERE lower_bound < version.boundary < upper_bound
    RETURN version ORDER BY version.boundary LIMIT 1
  }
  RETURN version, false AS is_selected
}
WITH version, max(is_selected) AS is_selected
// Times are Unix microseconds, which the driver decodes many times faster than datetimes.
LET stored_times = [
  time IN [version.recorded_at, version.retracted_at, version.at, version.until, version.scope_until]
    + coalesce(version.stated_at, []) + [(version)-[citation:FROM]->() | citation.at]
  | time.epochSeconds * 1000000 + time.microsecond
]
RETURN version.uid AS uid, version.text AS text, version.fact AS fact_uid, version.predicate AS predicate,
  version.value AS value, stored_times[5..] AS times_us, version.seq AS seq,
  coalesce(version.tie_order, version.seq) AS tie_order, stored_times[0] AS recorded_at_us, version.replaces AS replaces,
  version.operation AS operation, version.writer AS writer, version.origin AS origin, version.confidence AS confidence,
  [(version)-[:TARGETS]->(target) | target.uid] AS target_uids, version.disputed IS NOT NULL AS disputed,
  stored_times[1] AS retracted_at_us, version.forgotten_by_tool IS NOT NULL AS is_forgotten_by_tool,
  version.void IS NOT NULL AS reverted, version.pinned IS NOT NULL AS pinned,
  version.stated_at IS NOT NULL OR EXISTS { (version)-[:FROM]->(:Chunk) } AS outlives_messages,
  [(version)-[:REFERS_TO]->(entity) | entity.uid][0] AS value_entity_uid,
  [(version)-[:FROM]->(source WHERE source.scope IN $scope_keys) | coalesce(source.message_id, source.uid)] AS source_ids,
  is_selected, stored_times[2] AS at_us, stored_times[3] AS until_us, stored_times[4] AS scope_until_us,
  version.boundary AS boundary, [(version)<-[:SUPERSEDES]-(successor) | successor.uid][0] AS successor_uid,
  EXISTS { (version)<-[:CURRENT]-(fact WHERE fact.uid = version.fact) } AS is_current
