"""Stores each message once, on its session's timeline, linked to its speaker and to the entities that it mentions."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from graphmem.errors import ConflictError
from graphmem.graph.entities.resolver import EntityResolver
from graphmem.graph.messages import queries
from graphmem.graph.messages.filters import build_filter_properties
from graphmem.graph.messages.inputs import MessageInput
from graphmem.graph.messages.queries import StoredSession
from graphmem.graph.messages.sessions import compute_session_uid, find_sessions
from graphmem.store.cypher import Properties, convert_stored_time
from graphmem.store.ids import compute_digest, generate_uid
from graphmem.store.items import NewItem
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.store.spaces import DEFAULT_AGENT
from graphmem.transactions.preparation import PreparedBatch

SESSION_IDLE_SECONDS = 30 * 60  # a longer gap between messages is not conversation time
EXTRACTOR_VERSION = 1
_UID_HALF_LENGTH = 12  # hex digits
MAX_CLOCK_SKEW = timedelta(days=1)  # a time that is further ahead is meant to be in the future


class AddedMessages(NamedTuple):
    uids: list[str]  # of each input, whether it is stored now or was before
    new_messages: dict[str, MessageInput]  # by uid
    renamed_speaker_uids: set[str]  # the people who used a new display name


class _ExistingDigests(NamedTuple):
    """Message digests by uid."""

    stored: dict[str, str]
    deleted: dict[str, str]


def collect_speaker_names(inputs: Sequence[MessageInput]) -> set[str]:
    return {name for message in inputs if message.role == "user" and (name := message.name or message.speaker)}


def compute_message_tombstone_uid(uid: str, digest: str) -> str:
    """The digest is included, so that the same message stays deleted but a regenerated reply can reuse its id."""
    return compute_digest(uid, digest)


def load_stored_digests(transaction: ReadTransaction, inputs: Sequence[MessageInput]) -> list[str | None]:
    """Return, for each input, the digest of the stored or deleted message that has its id."""
    session_names = {message.session for message in inputs}
    session_uids = {name: compute_session_uid(transaction, [transaction.agent], name) for name in session_names}
    session_uids |= {name: session.uid for name, session in find_sessions(transaction, session_names).items()}
    uids = [_compute_message_uid(session_uids[message.session], message) for message in inputs]
    existing = _load_existing_digests(transaction, inputs, uids, include_rewound=True)
    return [
        message.digest if existing.deleted.get(uid) == message.digest else existing.stored.get(uid)
        for uid, message in zip(uids, inputs, strict=True)
    ]


def add_messages(
    transaction: WriteTransaction,
    prepared: PreparedBatch,
    inputs: Sequence[MessageInput],
    sessions_by_name: Mapping[str, StoredSession],
) -> AddedMessages:
    """Store the inputs that are new. A deleted message is not stored again, unless a rewind deleted it."""
    uids = [_compute_message_uid(sessions_by_name[message.session].uid, message) for message in inputs]
    existing = _load_existing_digests(transaction, inputs, uids, include_rewound=False)
    new_messages = {}
    for uid, message in zip(uids, inputs, strict=True):
        if message.digest in (existing.stored.get(uid), existing.deleted.get(uid)):
            continue
        if uid in existing.stored:
            raise build_id_conflict_error(message)
        existing.stored[uid] = message.digest
        new_messages[uid] = message
    renamed_uids: set[str] = set()
    if new_messages:
        renamed_uids = _create_messages(transaction, prepared, new_messages, sessions_by_name)
    return AddedMessages(uids, new_messages, renamed_uids)


def build_content_properties(transaction: ReadTransaction, message: MessageInput, at: datetime) -> Properties:
    """Return the properties that change when a message's content is replaced."""
    indexed_text = "" if message.ephemeral else message.text
    return build_filter_properties(indexed_text, at.astimezone(transaction.timezone).date(), message.metadata) | {
        "content": message.content,
        "digest": message.digest,
        "size": message.char_count,
    }


def get_speaker_id(transaction: ReadTransaction, message: MessageInput) -> str | None:
    agent = transaction.agent if transaction.agent != DEFAULT_AGENT else None
    return message.speaker or message.name or {"user": transaction.owner, "assistant": agent}.get(message.role)


def queue_for_consolidation(transaction: WriteTransaction, uids: Sequence[str], max_gap_seconds: int) -> None:
    """Gaps of up to `max_gap_seconds` before the messages are added to their sessions' conversation time."""
    transaction.execute(queries.QUEUE_FOR_CONSOLIDATION, uids=list(uids), max_gap_seconds=max_gap_seconds)


def build_id_conflict_error(message: MessageInput) -> ConflictError:
    return ConflictError(
        f"The id {message.id!r} already belongs to a different message in the session {message.session!r}. "
        "Use a new id."
    )


def _compute_message_uid(session_uid: str, message: MessageInput) -> str:
    """A generated id is also the uid. Its second half is a checksum, which identifies it in a re-imported export."""
    message_id = message.id or generate_uid()
    random_half = message_id[:_UID_HALF_LENGTH]
    generated_id = random_half + compute_digest(session_uid, random_half)[:_UID_HALF_LENGTH]
    return generated_id if message.id in (None, generated_id) else compute_digest(session_uid, message_id)


def _load_existing_digests(
    transaction: ReadTransaction, inputs: Sequence[MessageInput], uids: Sequence[str], *, include_rewound: bool
) -> _ExistingDigests:
    lookups = [
        {"uid": uid, "tombstone_uid": compute_message_tombstone_uid(uid, message.digest), "digest": message.digest}
        for uid, message in zip(uids, inputs, strict=True)
        if message.id
    ]
    rows = transaction.fetch_all(queries.FIND_EXISTING_MESSAGES, lookups=lookups) if lookups else []
    return _ExistingDigests(
        stored={row.uid: row.stored_digest for row in rows if row.stored_digest},
        deleted={
            row.uid: row.input_digest for row in rows if row.is_deleted and (include_rewound or not row.is_rewound)
        },
    )


def _create_messages(
    transaction: WriteTransaction,
    prepared: PreparedBatch,
    messages: Mapping[str, MessageInput],
    sessions_by_name: Mapping[str, StoredSession],
) -> set[str]:
    speaker_ids = {uid: get_speaker_id(transaction, message) for uid, message in messages.items()}
    user_speakers = {
        uid: (speaker_id, message.name or speaker_id)
        for uid, message in messages.items()
        if message.role == "user" and (speaker_id := speaker_ids[uid])
    }
    recallable_texts = {
        uid: message.text for uid, message in messages.items() if message.kind == "message" and not message.ephemeral
    }
    resolver = EntityResolver(
        transaction,
        prepared,
        texts=[*recallable_texts.values(), *(display_name for _, display_name in user_speakers.values())],
        speaker_ids=(speaker_id for speaker_id, _ in user_speakers.values()),
    )
    # Speakers are resolved first, so that a mention of one resolves to a person.
    for uid, (speaker_id, display_name) in user_speakers.items():
        person = resolver.resolve_speaker(speaker_id, display_name, sessions_by_name[messages[uid].session].scope)
        resolver.add_edge(uid, "SAID_BY", person.uid)
    for uid, text in recallable_texts.items():
        resolver.link_mentions(uid, text, sessions_by_name[messages[uid].session].scope)

    items = []
    times = _assign_times(transaction, messages, sessions_by_name)
    for uid, message in messages.items():
        session, at = sessions_by_name[message.session], times[uid]
        properties = build_content_properties(transaction, message, at) | {
            "message_id": message.id or uid,
            "role": message.role,
            "name": message.name,
            "speaker": speaker_ids[uid],
            "agent": transaction.agent,
            "extra": message.extra,
            "metadata": message.metadata,
            "extractor_version": None if prepared.has_recognition_failed else EXTRACTOR_VERSION,
        }
        index_data = prepared.get_index_data(message.index_input)
        items.append(
            NewItem(
                "Message",
                message.kind,
                session.scope,
                message.text,
                at,
                index_data,
                properties,
                uid,
                "unindexed" if message.ephemeral else "active",
                timeline=session.uid,
            )
        )
    resolver.save(items)
    transaction.execute(queries.LINK_TO_SESSIONS, uids=list(messages))
    queue_for_consolidation(transaction, list(recallable_texts), SESSION_IDLE_SECONDS)
    return resolver.renamed_speaker_uids


def _assign_times(
    transaction: WriteTransaction, messages: Mapping[str, MessageInput], sessions_by_name: Mapping[str, StoredSession]
) -> dict[str, datetime]:
    """A message without a time must not sort before the previous one, even if the caller's clock is ahead."""
    session_uids = list({sessions_by_name[message.session].uid for message in messages.values() if not message.at})
    rows = transaction.fetch_all(queries.LIST_LAST_MESSAGE_TIMES, sessions=session_uids) if session_uids else []
    last_times = {
        row.session_uid: convert_stored_time(row.at) for row in rows if row.at < transaction.now + MAX_CLOCK_SKEW
    }
    times = {}
    for uid, message in messages.items():
        session_uid = sessions_by_name[message.session].uid
        last_time = max(transaction.now, last_times.get(session_uid, transaction.now))
        times[uid] = transaction.convert_to_utc(message.at or last_time)
        last_times[session_uid] = max(last_time, times[uid])
    return times
