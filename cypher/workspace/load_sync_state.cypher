MATCH (sync_state:Mirror {uid: $uid})
RETURN sync_state.written
