"""The steps of `Space.add`: the messages, the continuation and the turn's pending writes, in one transaction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graphmem.chat.tools.drafts import Drafts, apply_pending_writes, load_turn_context
from graphmem.editing.conversation import AddOptions, store_messages
from graphmem.errors import InputError
from graphmem.graph.messages.inputs import MessageInput
from graphmem.graph.messages.reader import load_messages
from graphmem.graph.messages.sessions import link_continuation
from graphmem.graph.messages.writer import collect_speaker_names
from graphmem.recall.pipeline import get_fact_values
from graphmem.records import Context, Item, Message
from graphmem.store.idempotency import find_idempotent_result, save_idempotent_result
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.effects import EditResult
from graphmem.transactions.preparation import PreparedBatch
from graphmem.validation import validate_batch


@dataclass(frozen=True)
class AddRequest:
    inputs: Sequence[MessageInput]
    options: AddOptions
    continued_session: str | None
    key: str | None


def parse_recalled(recalled: Context | Iterable[Item] | None) -> dict[str, str]:
    """Return the value of each recalled fact, by uid."""
    items: list[Any] = validate_batch(recalled.items if isinstance(recalled, Context) else recalled or (), "recalled")
    if invalid_items := [item for item in items if not isinstance(item, Item)]:
        raise InputError(
            f"recalled must be a result of recall or search; it contains a {type(invalid_items[0]).__name__}."
        )
    return get_fact_values(items)


def add_with_drafts(request: AddRequest, drafts: Drafts, timeout: float | None) -> list[Message]:
    runner, inputs, pending_writes = drafts.runner, request.inputs, list(drafts.pending)
    session_name = inputs[-1].session
    last_recalled = runner.engine.recalled_facts.get_values((runner.space_name, runner.agent, session_name))
    recalled_values = {**last_recalled, **drafts.recalled_values, **request.options.recalled_values}
    options = replace(request.options, recalled_values=recalled_values)
    idempotency_values = ["add", options.other_agents, [message.idempotency_values for message in inputs]]

    def store_turn(transaction: WriteTransaction, prepared: PreparedBatch) -> EditResult[list[Message]]:
        if (uids := find_idempotent_result(transaction, request.key, idempotency_values)) is not None:
            return EditResult(load_messages(transaction, uids))
        result = store_messages(transaction, prepared, inputs, options)
        uids, effects = result.value.uids, result.effects
        if request.continued_session:
            link_continuation(transaction, inputs[0].session, request.continued_session)
        if pending_writes and uids[-1] in result.value.new_messages:  # if the reply was stored before, so were they
            turn = load_turn_context(transaction, session_name, drafts.speaker, uids[-1])
            effects |= apply_pending_writes(transaction, prepared, pending_writes, turn).effects
        save_idempotent_result(transaction, request.key, idempotency_values, uids)
        return EditResult(load_messages(transaction, uids), effects)

    index_inputs = [*(message.index_input for message in inputs), *drafts.index_inputs]
    stored = runner.run_indexed_edit(store_turn, index_inputs, collect_speaker_names(inputs), timeout)
    del drafts.pending[: len(pending_writes)]
    return stored
