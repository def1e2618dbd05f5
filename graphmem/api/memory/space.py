"""`Space`, one agent's handle on one tenant's memory.

Tools, history and extraction are imported on first use, so that a program that only recalls starts sooner.
"""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

from graphmem.api.memory.adding import AddRequest, add_with_drafts, parse_recalled
from graphmem.api.memory.documents import Documents
from graphmem.api.memory.entities import Entities
from graphmem.api.memory.events import Events
from graphmem.api.memory.facts import Facts
from graphmem.api.memory.messages import Messages
from graphmem.api.memory.sessions import Sessions
from graphmem.api.memory.space_settings import apply_space_settings, parse_space_settings
from graphmem.api.memory.workspace import Workspace
from graphmem.chat.tools.drafts import Drafts, HasDrafts
from graphmem.editing.conversation import AddOptions
from graphmem.editing.erasure import erase_space
from graphmem.editing.forgetting import count_matches, delete_matches
from graphmem.editing.speakers import erase_speaker
from graphmem.errors import InputError
from graphmem.graph.events.diaries import load_diaries
from graphmem.graph.messages.inputs import DEFAULT_SESSION, parse_messages
from graphmem.graph.messages.listeners import resolve_listeners
from graphmem.importers.batch_writer import BatchWriter
from graphmem.importers.ingest import Importer, IngestSource
from graphmem.importers.stats import ImportStats
from graphmem.recall.matching_items import find_matching_items
from graphmem.recall.pipeline import RecallRequest, get_fact_values, recall_context, search_items
from graphmem.recall.query.prompt_messages import PromptMessages
from graphmem.recall.recipe import RecipeRef
from graphmem.recall.subgraph import load_subgraph
from graphmem.records import (
    Consolidation,
    Context,
    Deletion,
    Diary,
    Graph,
    IngestFormat,
    IngestReport,
    Item,
    Message,
    SpaceInfo,
)
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text import tokens
from graphmem.text.required_terms import strip_forget_request
from graphmem.text.tokens import TokenCounter
from graphmem.transactions.engine import Engine
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import (
    MAX_QUERY_CHARS,
    PathLike,
    Time,
    parse_optional_time,
    validate_choice,
    validate_count,
    validate_name,
    validate_names,
    validate_number,
    validate_optional_name,
    validate_path,
    validate_text,
)
from graphmem.workspace.clearing import clear_workspaces
from graphmem.workspace.registration import register_workspace
from graphmem.workspace.sync import sync_configured_workspaces, sync_workspaces

if TYPE_CHECKING:
    from graphmem.chat.tools.dispatch import Tools

logger = logging.getLogger("graphmem")

_MIN_WINDOW_TOKENS = 200
_MIN_HISTORY_TOKENS = 100
_MAX_GRAPH_DEPTH = 10
_MAX_GRAPH_NODES = 2000


class Space:
    """One agent's handle on a space. Create one with `Memory.space`.

    Any method can raise the errors that `Memory` lists. One that embeds text can also raise `ModelMismatchError`.

    Attributes:
        name: The space's name.
        agent: The agent's name.
        messages, sessions, events, entities, facts, documents: The operations on each node type.
    """

    def __init__(self, engine: Engine, name: str, agent: str) -> None:
        self.name, self.agent = name, agent
        self._runner = TransactionRunner(engine, name, agent, partial(sync_configured_workspaces, engine, name))
        self.messages = Messages(self._runner)
        self.events = Events(self._runner)
        self.entities = Entities(self._runner)
        self.sessions = Sessions(self._runner)
        self.facts = Facts(self._runner)
        self.documents = Documents(self._runner)

    def __repr__(self) -> str:
        return f"Space({self.name!r}, agent={self.agent!r})"

    def info(self, *, timeout: float | None = None) -> SpaceInfo | None:
        """Describe the space.

        Args:
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            Its settings, and its item counts over all agents; None if nothing has been written to it.
        """
        return self._runner.run_read(ReadTransaction.get_space_info, timeout)

    def configure(
        self,
        *,
        timezone: str | None = None,
        owner: str | None = None,
        recipe: RecipeRef | None = None,
        predicates: Mapping[str, Mapping[str, Any]] | None = None,
        upkeep: bool | None = None,
        share_derived: bool | None = None,
        retention_days: int | Literal["forever"] | None = None,
        timeout: float | None = None,
    ) -> list[str]:
        """Store settings for the whole space. An argument that is None leaves its setting unchanged.

        Args:
            timezone: The IANA time zone of naive times, of returned times and of days. A change rewrites the diaries.
            owner: The name of the person who speaks in user messages that name no speaker. What is stored about the
                previous owner, or the unnamed user, moves to this name.
            recipe: A recipe's name or file, or a dict of overrides. It updates the stored one; {} resets that.
            predicates: Additions to the predicate table, such as {"drives": {"one": True, "synonyms": ["car"]}}.
            upkeep: Whether the worker consolidates this space and writes its diaries.
            share_derived: Whether facts derived from one agent's sessions are visible to all agents.
            retention_days: The age in days at which the worker deletes messages and events, or "forever".
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            A note on each kind of stored data that cannot follow the change.
        """
        settings = parse_space_settings(
            self._runner.engine.settings.home,
            timezone=timezone,
            owner=owner,
            recipe=recipe,
            predicates=predicates,
            upkeep=upkeep,
            share_derived=share_derived,
            retention_days=retention_days,
        )
        notes = self._runner.run_edit(partial(apply_space_settings, settings=settings), timeout)
        for note in notes:
            logger.warning("%s", note)
        return notes

    def configure_agent(
        self,
        *,
        tools: Iterable[str] | Literal["all"] | None = None,
        upkeep: bool | None = None,
        timeout: float | None = None,
    ) -> None:
        """Store this agent's settings. An argument that is None leaves its setting unchanged.

        Args:
            tools: The names of the tools that it may call, or "all". Without `fact_query` no facts are recalled for
                it, and without `document_search` no documents.
            upkeep: Whether the worker consolidates its sessions and writes its diaries.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.
        """
        from graphmem.chat.tools.arguments import TOOL_ARGUMENT_MODELS

        options: dict[str, Any] = {}
        if upkeep is not None:
            options["upkeep"] = validate_choice(upkeep, "upkeep", (True, False))
        if tools == "all":
            options["tools"] = None
        elif tools is not None:
            tool_names = validate_names(tools, "tools")
            options["tools"] = [validate_choice(name, "A tool", TOOL_ARGUMENT_MODELS) for name in tool_names]
        self._runner.run_write(lambda transaction: transaction.save_options({}, options), timeout)

    def add(
        self,
        messages: Iterable[Any] | Mapping[str, Any],
        session: str | None = None,
        *,
        agents: Iterable[str] | None = None,
        private: bool | None = None,
        continues: str | None = None,
        reply_to: Message | str | None = None,
        recalled: Context | Iterable[Item] | None = None,
        commit: HasDrafts | None = None,
        key: str | None = None,
        timeout: float | None = None,
    ) -> list[Message]:
        """Store messages in one transaction.

        Args:
            messages: An OpenAI-style message, or a list of them. Besides `role`, `content` and `name`, each may have
                `at`, `id`, `speaker`, `metadata`, `session` and `ephemeral`. One whose `id` is already stored is not
                added again.
            session: The session of the messages that name none; if None, that of `reply_to` or `commit`, or "default".
            agents: Other agents that share the session, which makes it a group session.
            private: False opens the session: anyone may hear of it, and it recalls only what anyone may hear. A new
                session is private by default, and is recalled only for people who took part in it.
            continues: An earlier session, whose summary this session's history starts with.
            reply_to: The record or id of the user message that these messages answer.
            recalled: The context or search results that the reply was written from, so that its repetition of a fact
                is redacted with that fact. This process's last `recall` for the session always counts.
            commit: The turn's `tools()`, whose pending writes are stored with the last message.
            key: An idempotency key. Repeating the call with it returns the first result and writes nothing.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The stored messages in the order given, without any that has been deleted.

        Raises:
            ConflictError: `key` or an `id` was used for other content, or `agents`, `private` or `continues`
                contradicts the stored session; the message in `reply_to` is gone or already answered; or the space
                or a speaker was erased after the call began.
            NotFoundError: The session in `continues` does not exist.
        """
        drafts = Drafts(self._runner, DEFAULT_SESSION) if commit is None else getattr(commit, "drafts", None)
        if not isinstance(drafts, Drafts) or drafts.runner != self._runner:
            raise InputError("commit must be the result of tools() for this space and agent.")
        options = AddOptions(
            other_agents=validate_names(agents, "agents"),
            private=None if private is None else validate_choice(private, "private", (True, False)),
            reply_to=reply_to
            if reply_to is None or isinstance(reply_to, Message)
            else validate_name(reply_to, "reply_to"),
            recalled_values=parse_recalled(recalled),
        )
        if session is None:
            session = reply_to.session if isinstance(reply_to, Message) else drafts.session
        request = AddRequest(
            parse_messages(messages, session),
            options,
            validate_optional_name(continues, "continues"),
            validate_optional_name(key, "key"),
        )
        return add_with_drafts(request, drafts, timeout) if request.inputs else []

    def ingest(
        self,
        source: IngestSource,
        *,
        format: IngestFormat | None = None,
        session: str | None = None,
        dry_run: bool = False,
        progress: Callable[[int], None] = lambda _: None,
        timeout: float | None = None,
    ) -> IngestReport:
        """Import chats, events or documents in batches. Importing the same source again adds nothing.

        Args:
            source: The path of a file, zip or directory; a URL; or a file opened in binary mode.
            format: The source's format; detected if None.
            session: The session for messages that name none.
            dry_run: Whether to only report what would be added.
            progress: Called with the number of records in each batch.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The counts of added, known and invalid records. An invalid record is skipped and reported, not raised.

        Raises:
            InputError: The source is unreadable, or is in no supported format.
            FetchError: The URL failed or was refused.
        """
        stats = ImportStats(progress)
        source_format = format and validate_choice(format, "format", get_args(IngestFormat))
        writer = BatchWriter(self._runner.begin_call(timeout), stats, dry_run, timeout)
        Importer(writer, source_format, validate_optional_name(session, "session")).run(source)
        return stats.build_report()

    def recall(
        self,
        query: str,
        budget: int | None = None,
        *,
        now: Time | None = None,
        recipe: RecipeRef | None = None,
        session: str | None = None,
        visible: Iterable[Any] | None = None,
        speaker: str | None = None,
        include: Iterable[str] | None = None,
        count_tokens: TokenCounter | None = None,
        timeout: float | None = None,
    ) -> Context:
        """Compile the memories that are relevant to a chat turn into text for a prompt.

        Args:
            query: The user's message.
            budget: The maximum tokens of the context; the recipe's if None.
            now: The time that relative dates such as "yesterday" count from; the current time if None.
            recipe: A recipe's name or file, or a dict of overrides; the space's if None.
            session: The current session. Only what all its speakers may hear is recalled, and its last messages are
                used to resolve a follow-up question.
            visible: Messages, as records, dicts or ids, that are already in the prompt and are omitted.
            speaker: The speaker id or name that "I" refers to; the space's owner if None. Only what this speaker may
                hear is recalled. With neither `session` nor `speaker`, everything that the agent can read is.
            include: The names of other spaces, whose shared facts and documents are also read.
            count_tokens: Returns the token count of a string; o200k if None.
            timeout: Seconds to wait for Neo4j; the `recall_timeout` setting if None.

        Returns:
            The context's text, its items with the reason for each, and what was omitted.

        Raises:
            NotFoundError: A space in `include` does not exist.
        """
        prompt_messages = PromptMessages.parse(visible, validate_optional_name(session, "session"))
        budget = None if budget is None else validate_count(budget, "budget")
        if count_tokens is not None and not callable(count_tokens):
            raise InputError(
                f"count_tokens must be a function from a string to its token count, not {type(count_tokens).__name__}."
            )
        request = _build_request(query, now, recipe, speaker, include, timeout)
        session_name = prompt_messages.session
        runner = self._restrict_reads(session_name, request.speaker)
        context = recall_context(runner, request, budget, prompt_messages, count_tokens)
        runner.engine.recalled_facts.record((self.name, self.agent, session_name), get_fact_values(context.items))
        return context

    def search(
        self,
        query: str,
        limit: int | None = 10,
        *,
        now: Time | None = None,
        recipe: RecipeRef | None = None,
        session: str | None = None,
        speaker: str | None = None,
        include: Iterable[str] | None = None,
        timeout: float | None = None,
    ) -> list[Item]:
        """Rank memories as `recall` does, without a budget. It works even if the recipe disables automatic recall.

        Args:
            query: The text to search for.
            limit: The maximum number of items; all relevant candidates if None.
            now: The time that relative dates such as "yesterday" count from; the current time if None.
            recipe: A recipe's name or file, or a dict of overrides; the space's if None.
            session: The current session. Only what all its speakers may hear is returned.
            speaker: The speaker id or name that "I" refers to; the space's owner if None. Only what this speaker may
                hear is returned. With neither `session` nor `speaker`, everything that the agent can read is.
            include: The names of other spaces, whose shared facts and documents are also read.
            timeout: Seconds to wait for Neo4j; the `recall_timeout` setting if None.

        Returns:
            The items with their full texts, best first.

        Raises:
            NotFoundError: A space in `include` does not exist.
        """
        request = _build_request(query, now, recipe, speaker, include, timeout)
        runner = self._restrict_reads(validate_optional_name(session, "session"), request.speaker)
        return search_items(runner, request, None if limit is None else validate_count(limit, "limit"))

    def graph(self, around: str, depth: int = 1, *, limit: int = 100, timeout: float | None = None) -> Graph:
        """Return the visible part of the graph around one node.

        Args:
            around: A node's id, or an entity's name.
            depth: The maximum number of edges from that node, up to 10.
            limit: The maximum number of nodes, up to 2,000. The nearest are kept.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The nodes, the edges between them, and whether `limit` truncated them.

        Raises:
            NotFoundError: Nothing has that id or name.
            AmbiguousNameError: Several entities have that name.
        """
        start = validate_name(around, "around")
        validate_number(validate_count(depth, "depth"), "depth", 0, _MAX_GRAPH_DEPTH)
        validate_number(validate_count(limit, "limit", 1), "limit", 1, _MAX_GRAPH_NODES)
        return self._runner.run_read(lambda transaction: load_subgraph(transaction, start, depth, limit), timeout)

    def tools(
        self, session: str | None = DEFAULT_SESSION, *, language: str = "en", speaker: str | None = None
    ) -> "Tools":  # noqa: UP037 (inspect.signature must not evaluate it)
        """Create the memory tools for one chat turn.

        Args:
            session: The turn's session, whose speakers the tools read for; None for a turn that has no session.
            language: The language of the tools' instructions: "en" or "zh".
            speaker: The speaker id that "I" and "user" refer to; if None, the session's last speaker, or the owner.

        Returns:
            The tools that this agent may call. Their writes are pending until `add(reply, commit=tools)`.
        """
        from graphmem.chat.tools.dispatch import Tools

        session_name = None if session is None else validate_name(session, "session")
        return Tools(self._runner, session_name, language, validate_optional_name(speaker, "speaker"))

    def history(
        self,
        session: str = DEFAULT_SESSION,
        window: int = 32_000,
        *,
        reserve: int | None = None,
        count_tokens: TokenCounter | None = None,
        timeout: float | None = None,
    ) -> list[dict[str, Any]]:
        """Fit a session into a model's context window. Older turns are summarized; no stored message changes.

        Args:
            session: The session's name.
            window: The model's context size in tokens, at least 200.
            reserve: The tokens of the window to leave free; a tenth of it if None.
            count_tokens: Returns the token count of a string; o200k if None.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            OpenAI-style messages of at most `window - reserve` tokens; an empty list if the session does not exist.

        Raises:
            InputError: `window - reserve` is under 100 tokens, or is too small for the last turn.
        """
        from graphmem.chat.history import DEFAULT_RESERVE_FRACTION, build_history

        window = validate_count(window, "window", _MIN_WINDOW_TOKENS)
        reserve = int(window * DEFAULT_RESERVE_FRACTION) if reserve is None else validate_count(reserve, "reserve")
        if window - reserve < _MIN_HISTORY_TOKENS:
            raise InputError(
                f"window - reserve must be at least {_MIN_HISTORY_TOKENS} tokens; "
                f"got window={window}, reserve={reserve}."
            )
        session_name = validate_name(session, "session")
        return build_history(self._runner, session_name, window, reserve, count_tokens or tokens.count_tokens, timeout)

    def consolidate(self) -> Consolidation:
        """Extract events, facts, aliases and relations from this agent's unconsolidated messages.

        Returns:
            The number of messages consolidated, and of events and facts written.

        Raises:
            RemoteModelError: The configured LLM failed. The remaining messages stay pending.
        """
        from graphmem.extraction.consolidation import consolidate_pending

        runner = self._runner.begin_call()
        result = consolidate_pending(runner)
        sync_workspaces(runner)
        return result

    def diary(self, day: Time | None = None) -> Diary | None:
        """Return this agent's diary for a day, first writing it and any earlier diary that is out of date.

        Args:
            day: A date or time, in the space's time zone; today if None.

        Returns:
            The diary; None if the day has no events.

        Raises:
            RemoteModelError: The configured LLM failed.
        """
        from graphmem.extraction.diaries import list_pending_diary_days, write_diary

        timestamp = parse_optional_time(day, "day") or datetime.now(UTC)

        def list_days(transaction: ReadTransaction) -> tuple[date, list[date]]:
            local_day = transaction.convert_to_utc(timestamp).astimezone(transaction.timezone).date()
            return local_day, list_pending_diary_days(transaction, local_day)

        diary_day, pending_days = self._runner.run_read(list_days, None)
        for pending_day in pending_days:
            write_diary(self._runner, pending_day)
        sync_workspaces(self._runner)
        return next(iter(self._runner.run_read(partial(load_diaries, day=diary_day), None)), None)

    def diaries(self, *, timeout: float | None = None) -> list[Diary]:
        """List this agent's diaries, without writing any.

        Args:
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The diaries, oldest first.
        """
        return self._runner.run_read(load_diaries, timeout)

    def workspace(self, path: PathLike | None = None) -> Workspace:
        """Open this agent's directory of Markdown files.

        Args:
            path: The directory, which is created if necessary and stored for later calls; the stored one if None.

        Returns:
            The workspace. Its files are written by its `sync`.

        Raises:
            NotFoundError: `path` is None and none is stored.
            ConflictError: The directory is another agent's workspace.
        """
        return Workspace(self._runner, register_workspace(self._runner, None if path is None else validate_path(path)))

    def delete_matching(self, query: str, *, dry_run: bool = False, timeout: float | None = None) -> Deletion:
        """Permanently delete the messages, events and facts about one matter, and redact it in documents.

        Args:
            query: Words that name the matter. An item matches if it has them all, or is very similar.
            dry_run: Whether to only list the matches.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The matches in `items`, and the counts of what was deleted. A dry run counts only the matches.
        """
        query = strip_forget_request(validate_text(query, "query", MAX_QUERY_CHARS))
        validate_choice(dry_run, "dry_run", (True, False))
        runner = self._runner.begin_call(timeout)
        items = find_matching_items(runner, query, timeout, for_deletion=True)
        return count_matches(items) if dry_run else delete_matches(runner, items, query, timeout)

    def erase_speaker(self, speaker: str, *, timeout: float | None = None) -> Deletion:
        """Permanently delete a person for all agents: their messages, their own sessions and the facts about them.

        Args:
            speaker: The speaker id.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The counts of what was deleted, and of the related items that remain.

        Raises:
            NotFoundError: No message has that speaker id.
        """
        return erase_speaker(self._runner, validate_name(speaker, "speaker"), timeout)

    def erase(self, *, timeout: float | None = None) -> bool:
        """Permanently delete the whole space, for all agents, and remove graphmem's lines from its workspaces.

        Args:
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            Whether the space existed.
        """
        with clear_workspaces(self._runner):
            return erase_space(self._runner.engine, self.name, timeout)

    def _restrict_reads(self, session_name: str | None, speaker: str | None) -> TransactionRunner:
        if session_name is None and speaker is None:
            return self._runner
        return replace(
            self._runner, resolve_listeners=partial(resolve_listeners, session_name=session_name, speaker=speaker)
        )


def _build_request(query: Any, now: Any, recipe: Any, speaker: Any, include: Any, timeout: Any) -> RecallRequest:
    return RecallRequest(
        validate_text(query, "The query", MAX_QUERY_CHARS),
        parse_optional_time(now, "now"),
        recipe,
        validate_optional_name(speaker, "speaker"),
        validate_names(include, "include"),
        timeout,
    )
