// Deletes the remaining items' citations of removed sources, with the other citations of their groups.
UNWIND $uids AS uid
MATCH (:Item {uid: uid})<-[citation:FROM]-(derived) WHERE $removed[derived.uid] IS NULL
UNWIND [citation] + [(derived)-[other:FROM WHERE other.group = citation.group]->() | other] AS edge
WITH collect(DISTINCT edge) AS edges
FOREACH (edge IN edges | DELETE edge)
