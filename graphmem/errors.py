"""Every error that graphmem raises. Each message names the cause and the remedy."""

from collections.abc import Sequence
from typing import Any


class GraphmemError(Exception):
    """The base class of all graphmem errors."""


class InputError(GraphmemError, ValueError):
    """An argument, setting or file is malformed or exceeds a limit. Nothing was written."""


class NotFoundError(GraphmemError, LookupError):
    """The id or name matches nothing that this agent can read."""


class AmbiguousNameError(GraphmemError, LookupError):
    """Several entities have the name. `candidates` lists their records; pass the id of the intended one."""

    def __init__(self, name: str, candidates: Sequence[Any]) -> None:
        super().__init__(name, candidates)
        self.name, self.candidates = name, tuple(candidates)

    def __str__(self) -> str:
        descriptions = "; ".join(f"{entity.name} ({entity.kind}, id {entity.id})" for entity in self.candidates[:10])
        return f"{self.name!r} could mean: {descriptions}. Give the id of the one you mean."


class ConflictError(GraphmemError):
    """The call contradicts what is stored, such as a key that is reused with other content."""


class FetchError(GraphmemError):
    """A URL could not be fetched, or was refused."""


class SetupError(GraphmemError):
    """A download, the managed server or a model could not be set up."""


class UnavailableError(GraphmemError):
    """Neo4j cannot be reached, or disconnected during the call."""


class TimedOutError(UnavailableError, TimeoutError):
    """Neo4j did not answer within the call's timeout."""


class AuthenticationError(GraphmemError):
    """Neo4j refused the user name or password."""


class IncompatibleStoreError(GraphmemError):
    """The server is too old, or its database contains other data or a newer format."""


class RemoteModelError(GraphmemError):
    """An LLM or a remote embedding model failed, refused or gave a reply that cannot be used. Nothing was lost."""


class ModelMismatchError(GraphmemError):
    """The store's vectors are from another embedding model."""
