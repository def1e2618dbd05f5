// Lets the items that are not $expendable outlive their sources $uids. A version keeps the time of each citation.
UNWIND $uids AS uid
MATCH (:Item {uid: uid})<-[citation:FROM]-(derived) WHERE $expendable[derived.uid] IS NULL
WITH derived, collect(citation) AS citations, collect(DISTINCT citation.at) AS times
SET derived.stated_at = CASE WHEN derived:FactVersion THEN coll.sort(coll.distinct(coalesce(derived.stated_at, []) + times)) END
FOREACH (citation IN citations | DELETE citation)
