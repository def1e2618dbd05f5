MATCH (tombstone:Tombstone) WHERE tombstone.uid IN $uids AND tombstone.at >= $at
RETURN count(*) > 0
