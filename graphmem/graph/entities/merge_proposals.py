"""Finds pairs of entities that may be duplicates."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from graphmem.records import Entity, MergeProposal
from graphmem.text.similarity import find_near_duplicates


def propose_merges(entities: Sequence[Entity], speaker_uids: Collection[str]) -> list[MergeProposal]:
    """Return proposals, most similar first. Two of `speaker_uids` are never proposed as a pair.

    `entities` must be ordered most mentioned first: the earlier entity of a pair is the merge target.
    """
    entities_by_kind: dict[str, list[Entity]] = defaultdict(list)
    for entity in entities:
        entities_by_kind[entity.kind].append(entity)
    proposals = [
        MergeProposal(group[source_index], group[target_index], similarity)
        for group in entities_by_kind.values()
        for target_index, source_index, similarity in find_near_duplicates([entity.name for entity in group])
        if not (group[target_index].id in speaker_uids and group[source_index].id in speaker_uids)
    ]
    return sorted(proposals, key=lambda proposal: -proposal.similarity)
