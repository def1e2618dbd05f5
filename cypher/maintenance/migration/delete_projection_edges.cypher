UNWIND $uids AS uid
MATCH (:Item {uid: uid})<-[edge:CURRENT|SUPERSEDES]-()
DELETE edge
