"""Work that must follow a commit. A transaction function returns it, and `TransactionRunner` performs it."""

from dataclasses import dataclass
from enum import Flag, auto


class Effects(Flag):
    NONE = 0
    # Text was deleted, suppressed or corrected, so the workspace files that quote it must be rewritten.
    SYNC_WORKSPACES = auto()


@dataclass(frozen=True)
class EditResult[T]:
    value: T
    effects: Effects = Effects.NONE
