RETURN all(snapshot IN $snapshots WHERE EXISTS {
  MATCH (message:Item {uid: snapshot.uid})
  WHERE message.uncovered IS NOT NULL AND message.digest = snapshot.digest AND message.state = snapshot.state
    AND message.scope = snapshot.scope AND coalesce(message.redactions, '') = snapshot.redactions
})
