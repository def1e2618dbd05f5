MATCH (session:Session {uid: $uid})
SET session.scope = $scope, session.provisional = $provisional, session.moving_from = $moving_from
// The summary includes that of the continued session, which the new audience may not have been in.
FILTER $moving_from IS NOT NULL AND session.summary IS NOT NULL AND EXISTS { (session)-[:CONTINUES]->() }
SET session.summary_epoch = coalesce(session.summary_epoch, 0) + 1
REMOVE session.summary, session.summary_until, session.summary_window, session.flushed_from
