"""Declares the graph's labels, properties and relationships. docs/schema.md describes them.

graphmem validates properties and generates its schema from these classes, but runs queries on its own driver.
Label, property and relationship names are part of the stored format.
"""

import functools
from typing import Any, ClassVar

from neomodel import (
    ArrayProperty,
    BooleanProperty,
    DateTimeNeo4jFormatProperty,
    FloatProperty,
    FulltextIndex,
    IntegerProperty,
    RelationshipTo,
    StringProperty,
    StructuredNode,
)
from neomodel.properties import Property

Time = DateTimeNeo4jFormatProperty

KINDS = ("message", "log", "event", "fact", "chunk", "entity", "alias")
STATES = ("active", "archived", "retracted", "muted", "pending", "unindexed")
SLOTS = ("a", "b")


def _declare_enum(*values: str) -> StringProperty:
    return StringProperty(required=True, choices={value: value for value in values})


class Bytes(Property[bytes]):
    def inflate(self, value: Any, *_: Any, **__: Any) -> bytes:
        return bytes(value)

    def deflate(self, value: Any, *_: Any, **__: Any) -> bytes:
        return bytes(value)


class Node(StructuredNode):
    __abstract_node__ = True
    composite_indexes: ClassVar[tuple[tuple[str, ...], ...]] = ()  # neomodel declares single properties only

    @classmethod
    def inherited_labels(cls) -> list[str]:
        return [base.__name__ for base in cls.mro() if issubclass(base, Node) and base is not Node]


class Store(Node):
    """The singleton node that describes the database."""

    name = StringProperty(unique_index=True, required=True)
    format = IntegerProperty(required=True)
    generation = IntegerProperty(required=True)  # incremented when the active vectors change model or slot
    slot = _declare_enum(*SLOTS)
    model = StringProperty()
    probe = ArrayProperty(FloatProperty())  # the model's fingerprint: its vector for a fixed sentence
    next_model = StringProperty()  # the model that a reindex is writing to the other slot
    next_probe = ArrayProperty(FloatProperty())
    retiring = BooleanProperty()  # the other slot still contains the previous vectors


class Migration(Node):
    format = IntegerProperty(unique_index=True, required=True)
    name = StringProperty(required=True)
    at = Time(required=True)


class Space(Node):
    name = StringProperty(unique_index=True, required=True)
    key = StringProperty(unique_index=True, required=True)
    state = _declare_enum("active", "erasing")
    timezone = StringProperty(required=True)
    owner = StringProperty()
    options = StringProperty(required=True)  # JSON
    retention_days = IntegerProperty(index=True)
    last_erasure = IntegerProperty()  # the write count at which a speaker was last erased
    format = IntegerProperty()  # absent until the space has been migrated to format 3
    migration_phase = IntegerProperty()  # with `migration_cursor`, the progress of that migration while it runs
    migration_cursor = StringProperty()
    restoring = StringProperty()  # the id of a running import; until it ends, the state is "erasing"


class SpaceLock(Node):
    """Has no relationships, because locking a node that has relationships causes deadlocks."""

    name = StringProperty(unique_index=True, required=True)
    writes = IntegerProperty(required=True)


class Scope(Node):
    """An audience in a space, with its count of active items of each kind."""

    key = StringProperty(unique_index=True, required=True)
    space = StringProperty(index=True, required=True)
    agents = ArrayProperty(StringProperty(), required=True)  # empty for the whole space
    people = ArrayProperty(StringProperty())  # digests of speaker ids; absent for everyone
    session = StringProperty()  # the uid of the large session that it is dedicated to, whose audience changes in place


class Receipt(Node):
    """The idempotency record of a write that had a key."""

    uid = StringProperty(unique_index=True, required=True)
    space = StringProperty(index=True, required=True)
    digest = StringProperty(required=True)
    results = ArrayProperty(StringProperty(), required=True)


class Tombstone(Node):
    """Prevents deleted content from being imported or extracted again. It contains no text."""

    uid = StringProperty(unique_index=True, required=True)
    space = StringProperty(index=True, required=True)
    at = Time()
    write_count = IntegerProperty()  # of the space, when a speaker was erased
    rewound = BooleanProperty()  # the message may be added again, but not imported again


class Job(Node):
    """A maintenance job. The node exists while the job is leased or has failed."""

    uid = StringProperty(unique_index=True, required=True)
    space = StringProperty(index=True, required=True)
    kind = StringProperty(required=True)
    holder = StringProperty()  # the lease owner
    free_at = Time(required=True)  # when the lease, or the backoff after a failure, ends
    failures = IntegerProperty()
    reason = StringProperty()


class Worker(Node):
    uid = StringProperty(unique_index=True, required=True)
    alive_until = Time(required=True)


class Diary(Node):
    uid = StringProperty(unique_index=True, required=True)
    space = StringProperty(index=True, required=True)
    agent = StringProperty(required=True)
    day = StringProperty(required=True)
    text = StringProperty()  # absent after one of its events has changed, until it is regenerated

    tells = RelationshipTo("Event", "TELLS")


class Mirror(Node):
    """The sync state of an agent's workspace: ids and digests of what has been written."""

    uid = StringProperty(unique_index=True, required=True)
    space = StringProperty(index=True, required=True)
    written = StringProperty(required=True)  # JSON


class Session(Node):
    uid = StringProperty(unique_index=True, required=True)
    space = StringProperty(index=True, required=True)
    scope = StringProperty(required=True)
    name = StringProperty(required=True)

    provisional = BooleanProperty()  # no user has spoken yet, so its audience is the owner until one does
    moving_from = StringProperty(index=True)  # the position after which messages may still be in an earlier scope
    reply_hidden_until = Time()  # its last user message was deleted, so a reply before this time is redacted
    waiting = BooleanProperty(index=True)  # it has unconsolidated messages
    last_at = Time()
    talk_seconds = IntegerProperty()  # conversation time since the last consolidation
    summary = StringProperty()
    summary_until = StringProperty()  # the position of the last message that the summary covers
    summary_window = IntegerProperty()  # in tokens; a larger window does not use the summary
    summary_epoch = IntegerProperty()  # incremented when a deletion invalidates the summary
    flushed_from = StringProperty()  # the summary_until of the last compaction that extracted its messages

    composite_indexes = (("scope", "name"), ("space", "name"))
    continues = RelationshipTo("Session", "CONTINUES")
    in_space = RelationshipTo(Space, "IN")


class Item(Node):
    """A node in the vector and full-text indexes."""

    uid = StringProperty(unique_index=True, required=True)
    space = StringProperty(index=True, required=True)
    scope = StringProperty(required=True)
    kind = _declare_enum(*KINDS)
    state = _declare_enum(*STATES)
    text = StringProperty(required=True)  # with a mask for each span that is redacted for the whole audience
    original_text = StringProperty()  # the verbatim text, if it differs
    redactions = StringProperty()  # JSON
    tokens = IntegerProperty(required=True)
    size = IntegerProperty()  # the characters of a message, event or chunk, including content and metadata
    at = Time(required=True)
    until = Time(required=True)
    seq = IntegerProperty(required=True)
    terms = StringProperty(fulltext_index=FulltextIndex(analyzer="whitespace"))
    dormant_terms = StringProperty()  # the terms of an item that is not active
    embedding_a = ArrayProperty(FloatProperty())
    embedding_b = ArrayProperty(FloatProperty())
    unembedded = BooleanProperty(index=True)
    heading = StringProperty()  # context that is embedded with the text
    referenced_dates = ArrayProperty(StringProperty())  # "first day/day after the last" of each period in the text
    metadata_pairs = ArrayProperty(StringProperty())  # JSON of [key, value] for each scalar in the metadata
    timeline = StringProperty()
    position = StringProperty(index=True)  # sorts as (timeline, at, seq); absent while it is on no timeline

    composite_indexes: ClassVar[tuple[tuple[str, ...], ...]] = (("scope", "kind", "at"),)
    vector_filters: ClassVar = ("scope", "kind", "state", "at", "until")
    redacts = RelationshipTo("Item", "REDACTS")


class Entity(Item):
    key = StringProperty(required=True)
    head = StringProperty(index=True)  # the indexed name prefix; absent while it is merged into another entity
    category = _declare_enum("person", "place", "object", "topic", "organization")
    guessed = BooleanProperty()  # the category is inferred, and a mention of a confirmed kind may correct it

    facts = RelationshipTo("Fact", "HAS_FACT")
    merged_into = RelationshipTo("Entity", "MERGED_INTO")


class Person(Entity):
    pass


class Place(Entity):
    pass


class Object(Entity):
    pass


class Topic(Entity):
    pass


class Organization(Entity):
    pass


class Alias(Item):
    key = StringProperty(required=True)
    head = StringProperty(index=True, required=True)
    speaker = StringProperty()  # set on a speaker's display name
    merge = StringProperty()  # the merged entity whose name this was

    composite_indexes = (("space", "speaker"),)
    entity = RelationshipTo(Entity, "ALIAS_OF")


class Message(Item):
    message_id = StringProperty(required=True)  # neomodel reserves the name "id"
    role = StringProperty(required=True)
    agent = StringProperty(required=True)
    name = StringProperty()
    speaker = StringProperty()
    content = StringProperty()  # JSON, when the content was not a plain string
    extra = StringProperty()  # JSON
    metadata = StringProperty()  # JSON
    digest = StringProperty(required=True)

    uncovered = StringProperty(index=True)  # its position, until it is consolidated
    extractor_version = IntegerProperty()  # of the extractor that has linked its names; absent until one has

    composite_indexes = (("space", "message_id"), ("space", "speaker"))
    session = RelationshipTo(Session, "IN")
    previous = RelationshipTo("Message", "PREVIOUS")
    replies_to = RelationshipTo("Message", "REPLIES_TO")
    repeats = RelationshipTo("FactVersion", "REPEATS")
    said_by = RelationshipTo(Person, "SAID_BY")
    mentions = RelationshipTo(Entity, "MENTIONS")
    redacted_mentions = RelationshipTo(Entity, "REDACTED_MENTION")


class Event(Item):
    agent = StringProperty(required=True)
    recorded_at = Time(required=True)
    importance = FloatProperty(required=True)
    emotion = StringProperty()
    origin = StringProperty(required=True)
    metadata = StringProperty()  # JSON
    people = ArrayProperty(StringProperty())
    places = ArrayProperty(StringProperty())
    objects = ArrayProperty(StringProperty())
    topics = ArrayProperty(StringProperty())
    organizations = ArrayProperty(StringProperty())
    untold = BooleanProperty(index=True)  # no diary includes it yet

    previous = RelationshipTo("Event", "PREVIOUS")
    sources = RelationshipTo(Message, "FROM")
    mentions = RelationshipTo(Entity, "MENTIONS")
    redacted_mentions = RelationshipTo(Entity, "REDACTED_MENTION")
    caused_by = RelationshipTo("Event", "CAUSED_BY")
    same_event = RelationshipTo("Event", "SAME_EVENT")
    same_topic = RelationshipTo("Event", "SAME_TOPIC")


class Fact(Node):
    """Groups the versions of one subject's predicate in one scope."""

    uid = StringProperty(unique_index=True, required=True)
    space = StringProperty(index=True, required=True)
    scope = StringProperty(required=True)
    predicate = StringProperty(required=True)  # the key that its synonyms share
    changes_at = Time(index=True)  # when the next future-dated version starts or ends

    current = RelationshipTo("FactVersion", "CURRENT")


class FactVersion(Item):
    """An operation on a value. `graph.facts.projection` maintains its times and its CURRENT and SUPERSEDES edges."""

    fact = StringProperty(index=True, required=True)
    predicate = StringProperty(required=True)  # as it was written
    value = StringProperty(required=True)
    replaces = BooleanProperty(required=True)  # it supersedes all earlier values
    operation = StringProperty()  # "assert", "plan", "correct", "end" or "cancel"
    writer = StringProperty()  # "caller", "tool", "llm" or "extractor"
    confidence = FloatProperty()
    stated_at = ArrayProperty(Time())  # when it was stated without a source; each FROM edge has its own time
    tie_order = IntegerProperty()  # replaces `seq` among statements of the same time
    disputed = BooleanProperty()  # a guard rejected it, so it has no effect on other versions
    retracted_at = Time()
    forgotten_by_tool = (
        BooleanProperty()
    )  # `memory_forget` retracted it, so it can be restored even under a newer value
    scope_until = Time()  # `until`, for a reader of only its scope
    boundary = StringProperty(index=True)  # sorts the versions that can end others
    void = BooleanProperty()  # reverted: it is retracted and supersedes nothing
    pinned = BooleanProperty()
    recorded_at = Time(required=True)
    origin = StringProperty(required=True)

    composite_indexes = (("scope", "pinned", "scope_until"), ("fact", "scope_until"))
    targets = RelationshipTo("FactVersion", "TARGETS")
    supersedes = RelationshipTo("FactVersion", "SUPERSEDES")
    sources = RelationshipTo(Item, "FROM")
    refers_to = RelationshipTo(Entity, "REFERS_TO")


class Document(Node):
    uid = StringProperty(unique_index=True, required=True)
    space = StringProperty(index=True, required=True)
    scope = StringProperty(required=True)
    identity = StringProperty(index=True, required=True)  # the same when one file or text is added again
    title = StringProperty(required=True)
    source = StringProperty()
    format = StringProperty(required=True)
    text = StringProperty(required=True)
    original = Bytes()  # absent if it equals the text
    tokens = IntegerProperty(required=True)
    summary = StringProperty()
    keywords = ArrayProperty(StringProperty())
    state = _declare_enum("pending", "processing", "ready", "failed")
    unsummarised = BooleanProperty(index=True)  # no LLM has written its summary
    reason = StringProperty()
    revision = StringProperty(required=True)  # a digest of the title, format and text
    at = Time(required=True)
    updated_at = Time(required=True)
    metadata = StringProperty()  # JSON
    metadata_pairs = ArrayProperty(StringProperty())

    composite_indexes = (("state",),)


class Chunk(Item):
    start = IntegerProperty(required=True)  # its offset in the document's text
    first_line = IntegerProperty(required=True)
    last_line = IntegerProperty(required=True)
    header = StringProperty()  # of the table that it is part of

    document = RelationshipTo(Document, "PART_OF")
    previous = RelationshipTo("Chunk", "PREVIOUS")
    mentions = RelationshipTo(Entity, "MENTIONS")
    redacted_mentions = RelationshipTo(Entity, "REDACTED_MENTION")


class Passage(Item):
    """A later part of a long text. It has its own vector; the parent item has the terms and the first vector."""

    start = IntegerProperty(required=True)

    whole = RelationshipTo(Item, "PART_OF")


MODELS: dict[str, type[Node]] = {
    name: model
    for name, model in list(globals().items())
    if isinstance(model, type) and issubclass(model, Node) and model is not Node
}
for _model in MODELS.values():
    # neomodel's process-wide registry skips a class without a label, so a host's own classes can have these names.
    del _model.__label__
RELATIONSHIPS = frozenset(
    declared.definition["relation_type"]
    for model in MODELS.values()
    for declared in model.defined_properties(aliases=False, properties=False).values()
)


def validate_properties(label: str, values: dict[str, Any]) -> dict[str, Any]:
    """Return `values` without the None entries, after validating them against the model of `label`."""
    declared, required = _get_declared_properties(label)
    properties = {name: value for name, value in values.items() if value is not None}
    if missing := required - properties.keys():
        raise ValueError(f"{label} requires the properties {', '.join(sorted(missing))}")
    for name, value in properties.items():
        declared[name].deflate(value)
    return properties


@functools.cache
def _get_declared_properties(label: str) -> tuple[dict[str, Any], set[str]]:
    declared = MODELS[label].defined_properties(aliases=False, rels=False)
    return declared, {name for name, declaration in declared.items() if declaration.required}
