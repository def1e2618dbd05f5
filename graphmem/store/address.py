"""The address and credentials of a Neo4j database."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ServerAddress:
    uri: str
    user: str
    password: str = field(repr=False)
    database: str
    pid: int | None = field(default=None, compare=False)  # of a managed server, which keeps its ports on a restart
