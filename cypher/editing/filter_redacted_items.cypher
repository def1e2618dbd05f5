RETURN [uid IN $uids WHERE EXISTS { MATCH (item:Item {uid: uid}) WHERE item.redactions IS NOT NULL }]
