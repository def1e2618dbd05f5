"""Transactions scoped to one agent of one space.

Every statement receives `$space`, the space's key, and `$scope_keys`, the scopes that the agent can read.
"""

import copy
import itertools
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from typing import Any, Self, override
from zoneinfo import ZoneInfo

from graphmem.errors import ConflictError, NotFoundError
from graphmem.records import SpaceInfo
from graphmem.store import queries
from graphmem.store.audience import Audience, People, compute_person_key
from graphmem.store.cypher import (
    Properties,
    Statement,
    StoredTime,
    Transaction,
    convert_microseconds,
    load_query,
    require,
)
from graphmem.store.declarations import validate_properties
from graphmem.store.format import STORE_FORMAT, reject_newer_format
from graphmem.store.ids import generate_key
from graphmem.store.queries import CallStart, ScopeProperties
from graphmem.store.spaces import Scope, build_space_info, get_system_timezone, lock_space, sum_item_counts
from graphmem.validation import convert_to_utc

_SEQS_PER_WRITE = 10_000_000


class ReadTransaction(Transaction):
    """A space that does not exist reads as empty. `include` names other spaces whose shared scope is readable.

    It reads as the agent's operator, who can read every person's items, until `restrict_to` is called.
    """

    def __init__(self, transaction: Transaction, space_name: str, agent: str, include: Sequence[str] = ()) -> None:
        super().__init__(transaction.cursor)
        self.space_name, self._agent = space_name, agent
        state = transaction.fetch_one(queries.LOAD_SPACE_STATE, name=space_name, include=list(include))
        reject_newer_format(state.format)
        if missing_names := set(include) - {space_name, *(included.name for included in state.included)}:
            raise NotFoundError(f"include names the space {min(missing_names)!r}, which does not exist.")
        space = self._space = state.space
        self.generation, self.slot, self.write_count = state.generation, state.slot, state.write_count
        self.space_key = space.key if space else ""
        self.timezone: tzinfo = ZoneInfo(space.timezone if space else get_system_timezone())
        self.owner = space.owner if space else None
        self.last_erasure = space.last_erasure if space else 0
        self.options: dict[str, Any] = json.loads(space.options) if space else {}
        self.listeners: People = frozenset()
        self._reads_all_agents = False
        self._readable_scopes: dict[tuple[Audience, bool], list[Scope]] = {}  # cleared when a scope changes
        self._scopes_by_key = {scope.key: self._build_scope(scope) for scope in state.scopes}
        included_spaces = [included for included in state.included if included.name != space_name]
        self._included_scopes = [Scope.from_properties(included.scope) for included in included_spaces]
        self.included_options = {included.scope.space: json.loads(included.options) for included in included_spaces}

    def restrict_to(self, listeners: People) -> Self:
        """Return a handle that reads only what all of `listeners` may hear; for None, only what everyone may."""
        handle = copy.copy(self)
        handle.listeners = listeners
        return handle

    def as_administrator(self) -> Self:
        """Return a handle that reads the items of every agent and person."""
        handle = self.restrict_to(frozenset())
        handle._reads_all_agents = True
        return handle

    @property
    def all_scopes(self) -> list[Scope]:
        """This space's scopes, whether or not the agent can read them."""
        return list(self._scopes_by_key.values())

    @property
    def agent(self) -> str:
        return self._agent

    @property
    def space_exists(self) -> bool:
        return bool(self.space_key)

    @property
    def scopes(self) -> list[Scope]:
        """The scopes that the agent can read, including those of included spaces."""
        reader = Audience((self.agent,), self.listeners)
        cache_key = (reader, self._reads_all_agents)
        if cache_key not in self._readable_scopes:
            own_scopes = [scope for scope in self.all_scopes if self._can_read(scope, reader)]
            self._readable_scopes[cache_key] = own_scopes + self._included_scopes
        return self._readable_scopes[cache_key]

    @property
    def scope_keys(self) -> list[str]:
        return [scope.key for scope in self.scopes]

    @property
    def all_scope_keys(self) -> list[str]:
        """The keys of this space's scopes, whether or not the agent can read them."""
        return list(self._scopes_by_key)

    @property
    def space_keys(self) -> list[str]:
        """The keys of this space and of the included spaces."""
        return list({scope.space_key for scope in self.scopes})

    @property
    def shared_scope_key(self) -> str | None:
        """The key of the scope that all agents can read, which holds the entities."""
        return next((scope.key for scope in self.all_scopes if scope.audience == Audience()), None)

    def get_agent_options(self, agent: str | None = None) -> dict[str, Any]:
        return dict(self.options.get("agents", {}).get(agent or self.agent, {}))

    def is_tool_allowed(self, tool_name: str) -> bool:
        return tool_name in self.get_agent_options().get("tools", [tool_name])

    def get_space_info(self) -> SpaceInfo | None:
        return build_space_info(self._space, self.all_scopes) if self._space else None

    def count_items(self) -> Counter[str]:
        """Return the number of active items of each kind that the agent can read."""
        return sum_item_counts(self.scopes)

    def get_scope_agents(self, scope_key: str) -> tuple[str, ...]:
        return self.get_scope(scope_key).audience.agents

    def get_scope_audience(self, scope_key: str) -> Audience:
        return self.get_scope(scope_key).audience

    def get_person_key(self, speaker_id: str | None) -> str:
        """Return the key of a speaker in an `Audience`. None is the owner."""
        return self._resolve_person_key(compute_person_key(self.space_key, speaker_id or self.owner))

    def get_scope_space_key(self, scope_key: str) -> str:
        return self.get_scope(scope_key).space_key

    def convert_to_utc(self, timestamp: datetime) -> datetime:
        """Interpret a naive `timestamp` in the space's time zone."""
        return convert_to_utc(timestamp, self.timezone)

    def convert_to_local(self, stored_time: StoredTime | int) -> datetime:
        """Convert a stored datetime, or Unix time in milliseconds, to the space's time zone."""
        if isinstance(stored_time, int):
            return convert_microseconds(1000 * stored_time).astimezone(self.timezone)
        return stored_time.to_native().astimezone(self.timezone)

    def get_scope(self, scope_key: str) -> Scope:
        included_scopes = (scope for scope in self._included_scopes if scope.key == scope_key)
        return require(self._scopes_by_key.get(scope_key) or next(included_scopes, None), f"the scope {scope_key}")

    def _can_read(self, scope: Scope, reader: Audience) -> bool:
        return self._reads_all_agents or scope.audience.covers(reader)

    def _resolve_person_key(self, person_key: str) -> str:
        """Map the keys that the owner had before `configure(owner=)` to the current one."""
        is_former_key = person_key in self.options.get("former_owner_keys", ())
        return compute_person_key(self.space_key, self.owner) if is_former_key else person_key

    def _build_scope(self, properties: ScopeProperties) -> Scope:
        if properties.people and "former_owner_keys" in self.options:
            properties.people = frozenset(map(self._resolve_person_key, properties.people))
        return Scope.from_properties(properties)

    @override
    def _bind(self, statement: Statement, parameters: Properties) -> tuple[str, Properties]:
        text = load_query(statement, self.slot)
        scope_parameters = {"scope_keys": self.scope_keys} if "$scope_keys" in text else {}  # there may be thousands
        return text, {"space": self.space_key, **scope_parameters, **parameters}


class WriteTransaction(ReadTransaction):
    """Holds the space's write lock, and creates the space if it does not exist.

    `call_start` is the space's state when the calling operation began. If that space has been erased since, it raises.
    """

    def __init__(
        self, transaction: Transaction, space_name: str, agent: str, call_start: CallStart | None = None
    ) -> None:
        self._seq_counter = itertools.count(lock_space(transaction, space_name) * _SEQS_PER_WRITE + 1)
        super().__init__(transaction, space_name, agent)
        self.now = datetime.now(UTC)
        self.unembedded_uids: list[str] = []  # the items written without a vector
        self._opened_scope_keys: set[str] = set()
        if call_start and call_start.space_key != self.space_key:
            raise ConflictError(f"The space {space_name!r} was erased after this call began, so the call has stopped.")
        self.call_start = call_start or CallStart(self.space_key, self.write_count)
        if not self.space_exists:
            self._create_space()

    def as_agent(self, agent: str) -> Self:
        """Return a handle on the same transaction, lock and sequence that reads and writes as `agent`."""
        handle = copy.copy(self)
        handle._agent = agent
        return handle

    def ensure_scope(self, audience: Audience, session_uid: str | None = None) -> str:
        """Return the key of the scope of exactly `audience`, creating it if necessary."""
        for scope in self.all_scopes:
            if (scope.audience, scope.session_uid) == (audience, session_uid):
                return scope.key
        scope = Scope(generate_key(), self.space_key, audience, {}, session_uid)
        properties = {"key": scope.key, "space": self.space_key, "session": session_uid} | _serialize(audience)
        self.execute(queries.CREATE_SCOPE, properties=validate_properties("Scope", properties))
        self._scopes_by_key[scope.key] = scope
        self._readable_scopes.clear()
        return scope.key

    def open_audience_scope(self, audience: Audience) -> str:
        """Like `ensure_scope`, and make the scope readable in this transaction, to return what is written to it."""
        scope_key = self.ensure_scope(audience)
        if scope_key not in self._opened_scope_keys:
            self._opened_scope_keys.add(scope_key)
            self._readable_scopes.clear()
        return scope_key

    def open_agent_scopes(self, agent_lists: Iterable[Sequence[str]]) -> None:
        """Make the scopes of exactly these agents readable in this transaction, to return what was written to them."""
        agent_sets = set(map(frozenset, agent_lists))
        self._opened_scope_keys.update(
            scope.key for scope in self.all_scopes if frozenset(scope.audience.agents) in agent_sets
        )
        self._readable_scopes.clear()

    def set_scope_audience(self, scope_key: str, audience: Audience) -> None:
        self.execute(queries.SET_SCOPE_AUDIENCE, key=scope_key, **_serialize(audience))
        self._scopes_by_key[scope_key] = replace(self._scopes_by_key[scope_key], audience=audience)
        self._readable_scopes.clear()

    def save_options(self, space_options: Properties, agent_options: Properties) -> None:
        """Update the options of the space and of this agent. An agent option that is None is removed."""
        self.options |= space_options
        if agent_options:
            merged_options = self.get_agent_options() | agent_options
            kept_options = {name: value for name, value in merged_options.items() if value is not None}
            self.options["agents"] = self.options.get("agents", {}) | {self.agent: kept_options}
        self.set_space_properties({"options": json.dumps(self.options)})

    def set_space_properties(self, properties: Properties) -> None:
        """A value of None removes the property."""
        self.execute(queries.CONFIGURE_SPACE, properties=properties)

    def allocate_seq(self) -> int:
        """Return a sequence number greater than all that the space has used."""
        return next(self._seq_counter)

    @override
    def _can_read(self, scope: Scope, reader: Audience) -> bool:
        return super()._can_read(scope, reader) or scope.key in self._opened_scope_keys

    def _create_space(self) -> None:
        space_key = generate_key()
        properties = {
            "name": self.space_name,
            "key": space_key,
            "state": "active",
            "timezone": str(self.timezone),
            "options": "{}",
            "format": STORE_FORMAT,
        }
        created = self.fetch_optional(queries.CREATE_SPACE, properties=validate_properties("Space", properties))
        if created is None:
            raise ConflictError(
                f"The space {self.space_name!r} is being erased or imported. Let that finish, or run it again."
            )
        self.space_key, self.generation, self.slot = space_key, created.generation, created.slot
        self.ensure_scope(Audience())


def _serialize(audience: Audience) -> Properties:
    return {"agents": list(audience.agents), "people": None if audience.people is None else sorted(audience.people)}
