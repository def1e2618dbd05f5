// $removed is a map of uids, for constant-time lookup.
UNWIND $uids AS uid
MATCH (:Item {uid: uid})<-[:FROM|TARGETS]-(derived) WHERE $removed[derived.uid] IS NULL
WITH DISTINCT derived
LET removed_groups = [(derived)-[citation:FROM WHERE citation.group IS NOT NULL]->(source WHERE $removed[source.uid]) | citation.group]
LET is_stated = derived.stated_at IS NOT NULL OR EXISTS {
  MATCH (derived)-[citation:FROM]->(source) WHERE $removed[source.uid] IS NULL AND NOT coalesce(citation.group, '') IN removed_groups
}
LET target_uids = [(derived)-[:TARGETS]->(target) | target.uid]
LET has_lost_targets = coalesce(derived.operation, '') IN ['end', 'cancel'] AND target_uids <> []
  AND all(target_uid IN target_uids WHERE $removed[target_uid] IS NOT NULL)
FILTER NOT is_stated OR has_lost_targets
RETURN collect(derived.uid)
