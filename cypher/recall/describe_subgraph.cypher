UNWIND $element_ids AS element_id
MATCH (node) WHERE elementId(node) = element_id
WITH collect(node) AS nodes
RETURN [node IN nodes | {
  uid: node.uid,
  label: [label IN labels(node) WHERE NOT label IN ['Item', 'Entity']][0],
  caption: left(coalesce(node.title, node.original_text, node.text, node.name, node.predicate), $max_caption_chars),
  redactions: node.redactions,
  at: node.at,
  state: node.state
}] AS nodes, COLLECT {
  UNWIND nodes AS node
  MATCH (node)-[edge]->(target) WHERE target IN nodes AND NOT type(edge) IN ['REDACTS', 'REDACTED_MENTION']
  RETURN {source_uid: node.uid, type: type(edge), target_uid: target.uid}
} AS edges
