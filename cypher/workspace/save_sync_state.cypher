MERGE (sync_state:Mirror {uid: $uid})
SET sync_state.space = $space, sync_state.written = $state_json
