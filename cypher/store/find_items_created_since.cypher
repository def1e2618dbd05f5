UNWIND $uids AS uid
MATCH (item:Item {uid: uid}) WHERE item.seq >= $first_seq
RETURN DISTINCT uid, item.text AS text
