UNWIND $uids AS uid
MATCH (fact:Fact {uid: uid}) WHERE NOT EXISTS { (:FactVersion {fact: uid}) }
DETACH DELETE fact
