UNWIND $uids AS uid
MATCH (:Item {uid: uid})<-[citation:FROM]-(item)
RETURN item.uid AS item_uid, uid AS source_uid, citation.offsets AS offsets, citation.at AS at, citation.group AS group
