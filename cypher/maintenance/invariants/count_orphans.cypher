CALL () {
  MATCH (item:Item {space: $space})
  WHERE NOT item.scope IN $scopes OR CASE
    WHEN item:Message THEN COUNT { (item)-[:IN]->() } <> 1
    WHEN item:Chunk OR item:Passage THEN COUNT { (item)-[:PART_OF]->() } <> 1
    WHEN item:Alias THEN COUNT { (item)-[:ALIAS_OF]->() } <> 1
    WHEN item:Entity THEN NOT EXISTS { (item)-[:MENTIONS|REDACTED_MENTION|SAID_BY|HAS_FACT|REFERS_TO|MERGED_INTO]-() }
    WHEN item:FactVersion THEN NOT EXISTS { (:Fact {uid: item.fact}) }
  END
  RETURN item.uid AS uid
  UNION ALL
  MATCH (fact:Fact {space: $space})
  WHERE COUNT { (fact)<-[:HAS_FACT]-() } <> 1 OR NOT EXISTS { (:FactVersion {fact: fact.uid}) }
  RETURN fact.uid AS uid
}
RETURN count(uid) AS count, min(uid) AS example
