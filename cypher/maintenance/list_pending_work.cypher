CALL () {
  MATCH (session:Session {waiting: true})
  RETURN session.space AS space_key, session.scope AS scope_key, 'sessions' AS kind, {
    uid: session.uid, timestamp: session.last_at.epochSeconds, conversation_seconds: coalesce(session.talk_seconds, 0)
  } AS target
  UNION ALL
  MATCH (document:Document) WHERE document.state IN ['pending', 'processing', 'failed']
  RETURN document.space AS space_key, document.scope AS scope_key, 'documents' AS kind, {uid: document.uid} AS target
  UNION ALL
  FILTER $with_llm
  MATCH (document:Document {unsummarised: true})
  RETURN document.space AS space_key, document.scope AS scope_key, 'summaries' AS kind, {uid: document.uid} AS target
  UNION ALL
  MATCH (event:Event {untold: true}) WHERE event.state = 'active'
  WITH event.space AS space_key, event.scope AS scope_key, min(event.at.epochSeconds) AS earliest
  RETURN space_key, scope_key, 'diaries' AS kind, {timestamp: earliest} AS target
}
MATCH (scope:Scope {key: scope_key})
WITH space_key, scope.agents AS agents, kind, target ORDER BY target.timestamp
WITH space_key, agents, kind, collect(target) AS targets
MATCH (space:Space {key: space_key}) WHERE space.state = 'active'
RETURN space {.name, .key, .timezone, .options} AS space, agents, kind,
  CASE kind WHEN 'diaries' THEN targets[..1] ELSE targets END AS targets
