RETURN [uid IN $uids WHERE NOT EXISTS { (:Item {uid: uid}) }]
