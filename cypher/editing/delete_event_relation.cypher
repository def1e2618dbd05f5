MATCH (:Item {uid: $source})-[relation:CAUSED_BY|SAME_EVENT|SAME_TOPIC]-(target WHERE target.uid = $target)
WHERE type(relation) = coalesce($relation, type(relation))
DELETE relation
RETURN count(*)
