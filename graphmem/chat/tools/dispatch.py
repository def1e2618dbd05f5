"""`Tools`, which validates a model's tool calls and dispatches them."""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import ValidationError

from graphmem.chat.tools import lookups, writes
from graphmem.chat.tools.arguments import (
    INSTRUCTIONS,
    TOOL_ARGUMENT_MODELS,
    DocumentOpen,
    DocumentSearch,
    EntityDelete,
    EventRecord,
    EventRevise,
    FactEnd,
    FactQuery,
    FactReject,
    FactRetract,
    FactSet,
    MemoryForget,
    MemoryGet,
    MemorySearch,
    ToolArguments,
    describe_tool,
)
from graphmem.chat.tools.drafts import Drafts, PendingWrite, apply_pending_writes, load_turn_context
from graphmem.errors import AmbiguousNameError, ConflictError, InputError, NotFoundError
from graphmem.graph.messages.listeners import resolve_listeners
from graphmem.recall.matching_items import find_matching_items
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.text.required_terms import strip_forget_request
from graphmem.transactions.effects import EditResult
from graphmem.transactions.preparation import PreparedBatch
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import MAX_QUERY_CHARS, validate_choice, validate_text

_PENDING_WRITE_RESULT = "Noted. It will be saved with your reply."
_MAX_REPORTED_VALIDATION_ERRORS = 5


class Tools:
    """The memory tools of one chat turn. Create one for each turn with `Space.tools`.

    Send `instructions` and `schemas` to the model, and pass its tool calls to `call`. Their writes are pending until
    `space.add(reply, commit=tools)` or `commit`.

    Attributes:
        instructions: Text for the system prompt, which tells the model when to use the tools.
        names: The names of the tools that the agent may call.
        drafts: The turn's uncommitted writes. `drafts.pending` is empty if there are none.
    """

    def __init__(
        self,
        runner: TransactionRunner,
        session: str | None,
        language: str = "en",
        speaker: str | None = None,
        tool_names: Collection[str] = TOOL_ARGUMENT_MODELS.keys(),
    ) -> None:
        """Offer those of `tool_names` that the agent may call. They read what the session's people may hear."""
        self.instructions = INSTRUCTIONS[validate_choice(language, "language", INSTRUCTIONS)]
        runner = replace(runner, call_start=[])
        self._reader = replace(
            runner, resolve_listeners=partial(resolve_listeners, session_name=session, speaker=speaker)
        )
        self.names = runner.run_read(partial(_list_allowed_tools, tool_names=tool_names), None)
        self.drafts = Drafts(runner, session, speaker)

    @property
    def schemas(self) -> list[dict[str, Any]]:
        """The tool definitions, for the `tools` parameter of OpenAI's Chat Completions API."""
        return [{"type": "function", "function": _build_definition(name, "parameters")} for name in self.names]

    @property
    def anthropic_schemas(self) -> list[dict[str, Any]]:
        """The tool definitions, for the `tools` parameter of Anthropic's Messages API."""
        return [_build_definition(name, "input_schema") for name in self.names]

    def call(self, name: str, arguments: str | Mapping[str, Any] | None = None) -> str:
        """Run one of the model's tool calls. A write is validated and added to `drafts`, but is not stored yet.

        Args:
            name: The tool's name.
            arguments: The tool's arguments, as a JSON object or a dict. A null argument counts as omitted.

        Returns:
            The tool result for the model: JSON for a read, or a confirmation for a write. If the call is invalid, it
            is a message that starts with "Error:" and says what to change.

        Raises:
            GraphmemError: The call failed for a reason that the model cannot correct, such as a Neo4j outage.
        """
        if name not in self.names:
            return f"Error: there is no tool {name!r}. Use one of: {', '.join(self.names)}."
        try:
            result = self._run_tool(_parse_arguments(name, arguments))
        except ValidationError as error:
            return _format_validation_error(name, error)
        except (InputError, NotFoundError, AmbiguousNameError, ConflictError) as error:
            return f"Error: {error}"
        if isinstance(result, PendingWrite):
            self.drafts.pending.append(result)
            return f"{_PENDING_WRITE_RESULT} {result.note}".rstrip()
        return json.dumps(result, ensure_ascii=False, default=str)

    def commit(self, *, timeout: float | None = None) -> list[str]:
        """Store the pending writes in one transaction, for a turn that has no reply to store them with.

        A write that is no longer valid, such as a revision of a deleted event, is logged and skipped.

        Args:
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The reason for each skipped write.

        Raises:
            ConflictError: The space or a speaker was erased after these tools were created.
        """
        drafts = self.drafts
        if not (pending_writes := list(drafts.pending)):
            return []

        def apply_writes(transaction: WriteTransaction, prepared: PreparedBatch) -> EditResult[list[str]]:
            turn = load_turn_context(transaction, drafts.session, drafts.speaker, reply_uid=None)
            return apply_pending_writes(transaction, prepared, pending_writes, turn)

        problems = drafts.runner.run_indexed_edit(apply_writes, drafts.index_inputs, (), timeout)
        del drafts.pending[: len(pending_writes)]
        return problems

    def _run_tool(self, arguments: ToolArguments) -> object:
        """Return a `PendingWrite`, or a result to serialize. The search tools run their own transactions."""
        match arguments:
            case MemorySearch():
                return lookups.run_memory_search(self._reader, arguments, self.drafts)
            case DocumentSearch():
                return lookups.run_document_search(self._reader, arguments)
            case MemoryForget():
                query = strip_forget_request(validate_text(arguments.query, "query", MAX_QUERY_CHARS))
                items = find_matching_items(self._reader, query, None, for_deletion=False)
                return self._reader.run_read(partial(writes.prepare_forgetting, query=query, items=items), None)
            case _:
                return self._reader.run_read(partial(self._run_tool_in_transaction, arguments=arguments), None)

    def _run_tool_in_transaction(self, transaction: ReadTransaction, arguments: ToolArguments) -> object:
        match arguments:
            case MemoryGet():
                return lookups.run_memory_get(transaction, arguments)
            case DocumentOpen():
                return lookups.run_document_open(transaction, arguments)
            case FactQuery():
                return lookups.run_fact_query(transaction, arguments, self.drafts)
        return self._prepare_write(transaction, arguments)

    def _prepare_write(self, transaction: ReadTransaction, arguments: ToolArguments) -> PendingWrite:
        match arguments:
            case EventRevise():  # must precede its base class, EventRecord
                return writes.prepare_event_revision(transaction, arguments)
            case EventRecord():
                return writes.prepare_event_record(arguments)
            case FactSet():
                return writes.prepare_fact_write(transaction, arguments, self.drafts)
            case FactEnd():
                return writes.prepare_fact_end(transaction, arguments)
            case FactReject():
                return writes.prepare_fact_rejection(transaction, arguments.id)
            case FactRetract():
                return writes.prepare_fact_retraction(transaction, arguments.id)
            case EntityDelete():
                return writes.prepare_entity_deletion(transaction, arguments)
        raise AssertionError(f"No tool handles {type(arguments).__name__}.")


def _list_allowed_tools(transaction: ReadTransaction, tool_names: Collection[str]) -> list[str]:
    return [name for name in TOOL_ARGUMENT_MODELS if name in tool_names and transaction.is_tool_allowed(name)]


def _build_definition(tool_name: str, schema_key: str) -> dict[str, Any]:
    description, schema = describe_tool(tool_name)
    return {"name": tool_name, "description": description, schema_key: schema}


def _parse_arguments(tool_name: str, arguments: str | Mapping[str, Any] | None) -> ToolArguments:
    try:
        values = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments or {}
    except ValueError, RecursionError:
        raise InputError("the arguments are not valid JSON. Send one JSON object.") from None
    if isinstance(values, Mapping):  # pydantic reports any other type
        values = {key: value for key, value in values.items() if value is not None}
    return TOOL_ARGUMENT_MODELS[tool_name].model_validate(values)


def _format_validation_error(tool_name: str, error: ValidationError) -> str:
    problems = []
    for detail in error.errors()[:_MAX_REPORTED_VALIDATION_ERRORS]:
        location = ".".join(map(str, detail["loc"])) or "arguments"
        problems.append(f"{location}: {detail['msg']}")
    _, schema = describe_tool(tool_name)
    return f"Error: {'; '.join(problems)}. The arguments of {tool_name} are: {', '.join(schema['properties'])}."
