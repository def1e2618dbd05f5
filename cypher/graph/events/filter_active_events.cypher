RETURN COLLECT { UNWIND $uids AS uid MATCH (event:Item {uid: uid}) WHERE event.state = 'active' RETURN uid }
