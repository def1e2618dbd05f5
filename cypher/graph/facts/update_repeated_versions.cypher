UNWIND $rows AS row
MATCH (version:Item {uid: row.uid})
LET times = coll.sort(coll.distinct(coalesce(version.stated_at, []) + row.stated_at))
SET version.pinned = CASE WHEN row.pinned THEN true ELSE version.pinned END,
  version.confidence = CASE WHEN row.confidence > version.confidence THEN row.confidence ELSE version.confidence END,
  version.stated_at = CASE
    WHEN size(times) > $max_times THEN times[..1] + times[1 - $max_times..]
    WHEN times <> [] THEN times
  END
