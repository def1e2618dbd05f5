CALL () {
  UNWIND $uids AS uid
  MATCH (:Item {uid: uid})-[:IN]->(message_session)
  WITH DISTINCT message_session
  MATCH (message_session)<-[:CONTINUES*0..]-(session)
  SET session.summary_epoch = coalesce(session.summary_epoch, 0) + 1
  REMOVE session.summary, session.summary_until, session.summary_window, session.flushed_from
}
UNWIND $uids AS uid
MATCH (item:Item {uid: uid})<-[edge:TELLS]-(diary)
SET item.untold = true
DELETE edge
WITH DISTINCT diary
REMOVE diary.text
FOREACH (event IN [(diary)-[:TELLS]->(event) | event] | SET event.untold = true)
