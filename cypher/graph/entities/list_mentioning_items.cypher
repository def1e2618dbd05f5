MATCH (:Item {uid: $entity})<-[:MENTIONS]-(item) WHERE item.scope IN $scope_keys
RETURN item.uid AS uid, item.text AS text,
  coll.flatten([field IN [item.people, item.places, item.objects, item.topics, item.organizations] WHERE field IS NOT NULL]) AS entity_names
