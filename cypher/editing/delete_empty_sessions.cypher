MATCH (session:Session {space: $space}) WHERE session.scope IN $scopes AND NOT EXISTS { (session)<-[:IN]-() }
DETACH DELETE session
