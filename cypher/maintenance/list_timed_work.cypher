CALL () {
  MATCH (space:Space) WHERE space.retention_days IS NOT NULL
  LET cutoff = $now - duration({days: space.retention_days})
  FILTER EXISTS {
    MATCH (scope:Scope {space: space.key})
    UNWIND ['event', 'message', 'log'] AS kind
    MATCH (item:Item) USING INDEX item:Item(scope, kind, at) WHERE item.scope = scope.key AND item.kind = kind AND item.at < cutoff
  }
  RETURN space.key AS space_key, 'retention' AS kind, '' AS target
  UNION
  MATCH (session:Session) WHERE session.moving_from IS NOT NULL
  RETURN session.space AS space_key, 'audiences' AS kind, session.uid AS target
  UNION
  MATCH (fact:Fact) WHERE fact.changes_at <= datetime.statement()
  RETURN fact.space AS space_key, 'facts' AS kind, '' AS target
}
MATCH (space:Space {key: space_key}) WHERE space.state = 'active'
RETURN space_key, space.name AS space_name, kind, target
