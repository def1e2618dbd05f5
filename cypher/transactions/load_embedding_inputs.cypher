UNWIND $uids AS uid
MATCH (item:Item {uid: uid})
MATCH (space:Space {key: item.space})
RETURN uid, item.text AS text, item.heading AS heading, space.name AS space_name
