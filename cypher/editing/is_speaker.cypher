RETURN EXISTS { (:Item {uid: $uid})<-[:SAID_BY]-() }
