MATCH (entity:Item {uid: $uid})
REMOVE entity:$($old_label), entity.guessed
SET entity:$($label), entity.category = $kind
