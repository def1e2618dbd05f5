MATCH (:Item {uid: $target})<-[:ALIAS_OF]-(alias {merge: $source})
RETURN collect(alias.uid)
