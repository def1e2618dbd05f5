MATCH (node:Item|Fact|Document|Session|Scope|Diary) WHERE NOT EXISTS { (:Space {key: node.space}) }
RETURN count(node) AS count, min(coalesce(node.uid, node.key)) AS example
