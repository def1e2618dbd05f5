"""The frozen records that the API returns. They hold no database connection. Times are in the space's time zone."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal, get_args

from graphmem.resources import CYPHER_DIRECTORY

EntityKind = Literal["person", "place", "object", "topic", "organization"]
ENTITY_KINDS: tuple[EntityKind, ...] = get_args(EntityKind)
Relation = Literal["CAUSED_BY", "SAME_EVENT", "SAME_TOPIC"]
RELATIONS: tuple[Relation, ...] = get_args(Relation)
FactState = Literal["current", "past", "planned", "disputed", "retracted"]
FactOperation = Literal["assert", "plan", "correct", "end", "cancel"]
FactWriter = Literal["caller", "tool", "llm", "extractor"]
IngestFormat = Literal["chatgpt", "claude", "openclaw", "workspace", "messages", "events", "document"]
DocumentState = Literal["pending", "processing", "ready", "failed"]


@dataclass(frozen=True)
class Message:
    id: str
    session: str
    role: str
    text: str
    content: str | list[Any] | None  # as it was passed to `add`
    at: datetime
    name: str | None
    speaker: str | None
    agent: str  # the agent that added it
    metadata: Mapping[str, Any]
    extra: Mapping[str, Any]  # every other key of the message, such as tool_calls and tool_call_id
    ephemeral: bool = False  # it is in the session's history only


@dataclass(frozen=True)
class Event:
    id: str
    text: str
    at: datetime
    recorded_at: datetime
    agent: str
    importance: float
    emotion: str | None
    people: tuple[str, ...]
    places: tuple[str, ...]
    objects: tuple[str, ...]
    topics: tuple[str, ...]
    organizations: tuple[str, ...]
    sources: tuple[str, ...]  # message ids
    origin: str  # the writer's label
    metadata: Mapping[str, Any]
    archived: bool


@dataclass(frozen=True)
class Entity:
    id: str
    name: str
    kind: EntityKind
    aliases: tuple[str, ...]
    mentions: int


@dataclass(frozen=True)
class MergeProposal:
    entity: Entity
    into: Entity
    similarity: float


@dataclass(frozen=True)
class Fact:
    """One version of a fact."""

    id: str
    subject: str
    predicate: str
    value: str
    state: FactState
    at: datetime  # when it became true
    until: datetime | None  # when it ended, or another value replaced it
    recorded_at: datetime
    pinned: bool
    origin: str  # the writer's label
    sources: tuple[str, ...]  # ids of messages, events and chunks
    subject_id: str
    value_id: str | None  # the entity that the value names
    agents: tuple[str, ...]  # who can read it; empty for all of the space's agents
    operation: FactOperation = "assert"
    writer: FactWriter = "caller"
    confidence: float = 1.0


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    source: str | None  # its path or URL
    format: str
    state: DocumentState
    reason: str | None  # why it failed
    summary: str | None
    keywords: tuple[str, ...]
    tokens: int
    at: datetime
    updated_at: datetime
    metadata: Mapping[str, Any]
    agents: tuple[str, ...]  # who can read it; empty for all of the space's agents


@dataclass(frozen=True)
class DocumentHit:
    document: Document
    passage: str
    heading: str
    first_line: int
    last_line: int
    score: float
    chunk_id: str | None  # None for a regular expression's match


@dataclass(frozen=True)
class FolderReport:
    documents: tuple[Document, ...]
    problems: tuple[str, ...]  # one for each file that could not be read
    skipped: tuple[str, ...]  # files of other types


@dataclass(frozen=True)
class EventDetail:
    event: Event
    previous: Event | None
    next: Event | None
    relations: tuple[RelatedEvent, ...]
    conversation: tuple[Message, ...]  # its source messages


@dataclass(frozen=True)
class RelatedEvent:
    relation: Relation
    outgoing: bool  # for CAUSED_BY, true if `event` is the cause
    event: Event


@dataclass(frozen=True)
class Profile:
    """An entity with its linked items. The events and messages are the latest, up to a limit."""

    entity: Entity
    facts: tuple[Fact, ...]  # current and past, with the entity as subject or value
    events: tuple[Event, ...]
    messages: tuple[Message, ...]
    documents: tuple[Document, ...]


@dataclass(frozen=True)
class Session:
    name: str
    agents: tuple[str, ...]
    messages: int
    started_at: datetime | None
    ended_at: datetime | None
    private: bool = True  # false for an open group session


@dataclass(frozen=True)
class Node:
    id: str
    label: str
    caption: str
    at: datetime | None
    state: str | None


@dataclass(frozen=True)
class Edge:
    source: str
    type: str
    target: str


@dataclass(frozen=True)
class Graph:
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    truncated: bool


@dataclass(frozen=True)
class Deletion:
    """What a delete removed, and what remains."""

    deleted: Mapping[str, int]  # counts by kind, including derived items
    hidden_sources: int = 0  # sources that remain stored, but are redacted
    kept_derived: int = 0  # events and facts that also have other sources
    remaining_messages: int = 0  # of an erased speaker, in sessions that this agent cannot read
    items: tuple[Item, ...] = ()  # what `delete_matching` matched


@dataclass(frozen=True)
class Item:
    """One recalled memory."""

    id: str
    kind: str
    text: str
    at: datetime
    score: float
    why: str
    signals: Mapping[str, float]  # the ranking's inputs, before their weights
    label: str | None = None  # a message's speaker, or a chunk's document and heading
    excerpt: bool = False
    uid: str = ""  # the node's uid; a message's `id` may be one that the caller chose


@dataclass(frozen=True)
class Omission:
    id: str
    kind: str
    reason: str


@dataclass(frozen=True)
class Context:
    """The text for a prompt. `items` are in the order of `text`."""

    text: str
    tokens: int
    items: tuple[Item, ...] = ()
    omitted: tuple[Omission, ...] = ()

    def __str__(self) -> str:
        return self.text

    @property
    def cypher(self) -> str:
        """A query for Neo4j Browser that draws the items and the paths between them."""
        query = (CYPHER_DIRECTORY / "recall/draw_context.cypher").read_text(encoding="utf-8")
        return query.replace("<uids>", json.dumps([item.uid for item in self.items])).strip()


@dataclass(frozen=True)
class SpaceInfo:
    name: str
    timezone: str
    owner: str | None
    recipe: Mapping[str, Any]
    counts: Mapping[str, int]  # recallable items, by kind
    agents: tuple[str, ...]  # the agents that have private items
    retention_days: int | None = None


@dataclass(frozen=True)
class IngestReport:
    added: int
    known: int  # records that were already stored, or were deleted
    problems: tuple[str, ...]  # the first 1,000 invalid records, each with its location
    left_out: int  # the number of invalid records
    formats: tuple[str, ...]  # the detected formats
    preview: tuple[str, ...]  # the start of each of the first few added records


@dataclass(frozen=True)
class Status:
    uri: str
    managed: bool
    server_version: str
    format: int
    spaces: int
    embedding_model: str | None
    text_only: bool  # no embedding model is loaded, so recall uses keywords only
    items: int
    without_vectors: int
    backlog: Mapping[str, int]  # sessions, documents and events that await maintenance
    workers: int
    failures: tuple[str, ...]  # why pending work last failed
    reindexing_to: str | None  # the model of a reindex that is running, or was interrupted


@dataclass(frozen=True)
class Check:
    """One line of `graphmem doctor`, or the result of `health()`."""

    name: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class Consolidation:
    messages: int = 0  # newly consolidated
    events: int = 0
    facts: int = 0


@dataclass(frozen=True)
class Diary:
    day: date
    text: str


@dataclass(frozen=True)
class SyncReport:
    corrected: int  # facts and events that were edited in the files
    retracted: int
    written: tuple[str, ...]  # files that changed, relative to the workspace directory
    problems: tuple[str, ...]  # the files that were skipped and the changes that were not applied, with the reasons
