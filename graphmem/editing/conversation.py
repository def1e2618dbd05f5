"""Adds messages to sessions: admits their speakers, checks that a reply is still expected, and applies redactions."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from graphmem.editing import queries
from graphmem.editing.orphans import update_speaker_names
from graphmem.editing.replies import record_repetitions, redact_late_replies
from graphmem.editing.sessions import admit_speakers
from graphmem.editing.speakers import reject_erased_people
from graphmem.errors import ConflictError, NotFoundError
from graphmem.graph.messages.inputs import MessageInput
from graphmem.graph.messages.reader import MessageRef, load_existing_messages, resolve_message_uids
from graphmem.graph.messages.replies import list_replies
from graphmem.graph.messages.sessions import ensure_sessions
from graphmem.graph.messages.writer import AddedMessages, add_messages, get_speaker_id
from graphmem.records import Message
from graphmem.store.audience import People
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.preparation import PreparedBatch


@dataclass(frozen=True)
class AddOptions:
    other_agents: Collection[str] = ()
    private: bool | None = None  # None keeps an existing session as it is, and makes a new one private
    is_import: bool = False
    reply_to: MessageRef | None = None
    recalled_values: Mapping[str, str] = field(default_factory=dict)  # of the facts in the reply's prompt, by uid


def store_messages(
    transaction: WriteTransaction, prepared: PreparedBatch, inputs: Sequence[MessageInput], options: AddOptions
) -> EditResult[AddedMessages]:
    speakers_by_session: dict[str, set[str]] = {message.session: set() for message in inputs}
    for message in inputs:
        if message.is_spoken:
            speakers_by_session[message.session].add(transaction.get_person_key(get_speaker_id(transaction, message)))
    reject_erased_people(transaction, set().union(*speakers_by_session.values()))
    question_uid = _resolve_question(transaction, options.reply_to, inputs[-1].session) if options.reply_to else None

    initial_people = {
        name: _get_initial_people(transaction, keys, options) for name, keys in speakers_by_session.items()
    }
    sessions = {
        name: admit_speakers(transaction, session, frozenset(speakers_by_session[name]), options.private)
        for name, session in ensure_sessions(transaction, initial_people, options.other_agents).items()
    }
    added = add_messages(transaction, prepared, inputs, sessions)
    if added.renamed_speaker_uids:
        update_speaker_names(transaction, added.renamed_speaker_uids)

    replies = {uid: message for uid, message in added.new_messages.items() if not message.is_spoken}
    if question_uid and replies:
        _link_replies(transaction, question_uid, replies, inputs[-1].session)
    reply_uids_by_session = defaultdict(list)
    for uid, message in replies.items():
        if sessions[message.session].has_redactions:
            reply_uids_by_session[sessions[message.session].uid].append(uid)
    effects = Effects.NONE
    for session_uid, reply_uids in reply_uids_by_session.items():
        effects |= redact_late_replies(transaction, reply_uids, session_uid)
    reply_texts = {uid: message.text for uid, message in replies.items() if message.role != "system"}
    return EditResult(added, effects | record_repetitions(transaction, reply_texts, options.recalled_values))


def _get_initial_people(transaction: WriteTransaction, speaker_keys: set[str], options: AddOptions) -> People:
    if options.private is False:
        return None
    return frozenset([*speaker_keys, *([transaction.get_person_key(None)] if options.is_import else [])])


def _resolve_question(transaction: WriteTransaction, reply_to: MessageRef, session_name: str) -> str:
    message_id = reply_to.id if isinstance(reply_to, Message) else reply_to
    try:
        [uid] = resolve_message_uids(transaction, [message_id], session_name)
    except NotFoundError:
        raise ConflictError(
            f"reply_to is {message_id!r}, which is not in the session {session_name!r}, or has been deleted. "
            "The reply was not stored."
        ) from None
    if isinstance(reply_to, Message) and load_existing_messages(transaction, [uid])[0].text != reply_to.text:
        raise ConflictError(f"reply_to is {message_id!r}, which has been replaced since. The reply was not stored.")
    return uid


def _link_replies(
    transaction: WriteTransaction, question_uid: str, replies: Mapping[str, MessageInput], session_name: str
) -> None:
    for reply in list_replies(transaction, [question_uid]).get(question_uid, ()):
        if reply.is_answer and reply.is_direct and reply.agent == transaction.agent and reply.uid not in replies:
            raise ConflictError(
                f"The message in reply_to is already answered in the session {session_name!r}, so the reply was not "
                "stored. To regenerate, first call sessions.rewind."
            )
    uids = [uid for uid, message in replies.items() if message.session == session_name]
    transaction.execute(queries.LINK_REPLIES, question=question_uid, uids=uids)
