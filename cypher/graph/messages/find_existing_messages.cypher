UNWIND $lookups AS lookup
OPTIONAL MATCH (message:Item {uid: lookup.uid})
OPTIONAL MATCH (tombstone:Tombstone {uid: lookup.tombstone_uid})
FILTER message IS NOT NULL OR tombstone IS NOT NULL
RETURN lookup.uid AS uid, lookup.digest AS input_digest, message.digest AS stored_digest,
  tombstone IS NOT NULL AS is_deleted, tombstone.rewound IS NOT NULL AS is_rewound
