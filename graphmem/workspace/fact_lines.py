"""Formats and parses a fact's `- predicate: value` line and its subject's heading. Does no I/O."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from graphmem.records import Fact
from graphmem.text.markdown import escape_inline
from graphmem.workspace import legacy
from graphmem.workspace.blocks import Block
from graphmem.workspace.inline import escape_formatting
from graphmem.workspace.markers import format_marker


@dataclass(frozen=True)
class FactSnapshot:
    """The facts that the agent can read. The mappings are keyed by version uid."""

    current_facts: dict[str, Fact]
    versions: dict[str, Fact]  # also the past and retracted versions that a file may show
    successor_uids: dict[str, str]  # the current version of each version's lineage, if it has one

    def get_successor(self, uid: str) -> Fact | None:
        return self.current_facts.get(self.successor_uids.get(uid, ""))


class FactStatement(NamedTuple):
    predicate: str
    value: str


def format_fact(fact: Fact, prefix: str = "- ") -> Block:
    source = escape_formatting(_format_statement(fact))
    return Block("item", [f"{prefix}{source} {format_marker(f'fact:{fact.id}')}"])


def format_subject(subject: str) -> Block:
    source = escape_formatting(escape_inline(subject)).replace(" #", " \\#")  # Markdown drops trailing number signs
    return Block("heading", [f"## {source} {format_marker('subject')}"])


def compute_version_digests(fact: Fact) -> list[str]:
    """Return the digests of the line that any release writes for `fact`."""
    return [legacy.compute_statement_digest(_format_statement(fact)), format_fact(fact).digest]


def parse_statement(text: str, written_predicate: str) -> FactStatement | None:
    """Split `text` after `written_predicate`, which may contain a colon, or else at the first colon."""
    match = re.fullmatch(rf"({re.escape(written_predicate)}|[^:：]+?) ?[:：] ?(.*)", text)
    return FactStatement(match[1], match[2]) if match else None


def _format_statement(fact: Fact) -> str:
    predicate = escape_inline(fact.predicate).replace(":", "&#58;").replace("：", "&#58;")
    return f"{predicate}: {escape_inline(fact.value)}"
