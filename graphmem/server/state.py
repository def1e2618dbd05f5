"""The state file, through which other processes find the managed server."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from graphmem.server.ports import Ports


@dataclass(frozen=True)
class ServerState:
    """The most recently started server process. The field names are the keys of the state file."""

    pid: int
    bolt: int  # Bolt port
    http: int  # HTTP port
    ready: bool = False  # whether other processes may connect

    @property
    def ports(self) -> Ports:
        return Ports(bolt=self.bolt, http=self.http)

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.bolt}"


def load_state(path: Path) -> ServerState | None:
    """Return the state stored at `path`, or None if the file is missing, unreadable or malformed."""
    try:
        return ServerState(**json.loads(path.read_text()))
    except OSError, ValueError, TypeError:
        return None


def save_state(path: Path, state: ServerState) -> None:
    """Write `state` to `path` atomically, because readers do not take the lock."""
    staging_file = path.with_suffix(".new")
    staging_file.write_text(json.dumps(asdict(state)))
    staging_file.replace(path)
