UNWIND $uids AS uid
MATCH (item:Item {uid: uid}) WHERE item.state <> $state
WITH DISTINCT item
LET terms = coalesce(item.terms, item.dormant_terms),
  count_change = toInteger($state = 'active') - toInteger(item.state = 'active')
SET item.state = $state,
  item.terms = CASE WHEN $state = 'active' THEN terms END,
  item.dormant_terms = CASE WHEN $state <> 'active' THEN terms END
FOREACH (passage IN [(item)<-[:PART_OF]-(passage) | passage] | SET passage.state = $state)
WITH item.scope AS key, item.kind AS kind, sum(count_change) AS total_change
MATCH (scope:Scope {key: key})
SET scope[kind] = coalesce(scope[kind], 0) + total_change
