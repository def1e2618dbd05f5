UNWIND $uids AS uid
MATCH (:Item {uid: uid})<-[:FROM]-(event:Event)
RETURN uid AS source_uid, collect(DISTINCT event.uid) AS event_uids
