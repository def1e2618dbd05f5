// A session with a summary_epoch has had content deleted or suppressed, which the imported summary may describe.
MATCH (session:Session {uid: $session_uid}) WHERE session.summary_epoch IS NULL
MATCH (last_message:Message) USING INDEX last_message:Message(space, message_id)
WHERE last_message.space = $space AND last_message.message_id = $last_message_id
  AND last_message.timeline = $session_uid
FILTER last_message.position > coalesce(session.summary_until, '')
SET session.summary = $summary, session.summary_until = last_message.position, session.summary_window = null
