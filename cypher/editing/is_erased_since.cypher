MATCH (tombstone:Tombstone) WHERE tombstone.uid IN $uids AND tombstone.write_count > $write_count
RETURN count(*) > 0
