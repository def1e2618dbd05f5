"""The result of named entity recognition."""

from dataclasses import dataclass

from graphmem.records import EntityKind


@dataclass(frozen=True)
class EntityName:
    """A name with its entity kind.

    If `kind_confirmed` is false, the name resolves to an existing entity of any kind. If it is true, an existing
    entity whose confirmed kind differs is not reused.
    """

    text: str
    kind: EntityKind
    kind_confirmed: bool = True
