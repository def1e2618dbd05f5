UNWIND $uids AS uid
MATCH (item:Item {uid: uid}) WHERE item.scope <> $scope
WITH item, item.scope AS old_key, coalesce(item.terms, item.dormant_terms) AS old_terms
LET terms = substring(replace(' ' + old_terms, ' ' + old_key, ' ' + $scope), 1)
SET item.scope = $scope,
  item.terms = CASE WHEN item.state = 'active' THEN terms END,
  item.dormant_terms = CASE WHEN item.state <> 'active' THEN terms END
FOREACH (passage IN [(item)<-[:PART_OF]-(passage) | passage] | SET passage.scope = $scope)
FILTER item.state = 'active'
WITH old_key, item.kind AS kind, count(*) AS moved_count
MATCH (old_scope:Scope {key: old_key})
MATCH (new_scope:Scope {key: $scope})
SET old_scope[kind] = old_scope[kind] - moved_count, new_scope[kind] = coalesce(new_scope[kind], 0) + moved_count
