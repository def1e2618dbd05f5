"""Finds the pending maintenance work, and selects the jobs that are due."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from graphmem.graph.messages.writer import SESSION_IDLE_SECONDS
from graphmem.maintenance import queries
from graphmem.maintenance.queries import PendingWorkRow
from graphmem.store.cypher import Transaction
from graphmem.store.jobs import Job
from graphmem.store.spaces import DEFAULT_AGENT

_DIARY_HOUR = 21
_MAX_UNCONSOLIDATED_SECONDS = 8 * 3600  # of an agent's conversation time; then even an active session is due
_KIND_ORDER = ("documents", "sessions", "summaries", "diaries")


class DueJob(NamedTuple):
    job: Job
    space_name: str
    agent: str
    timezone: ZoneInfo


def get_last_due_day(local_now: datetime) -> date:
    """Return the latest day whose diary is due. `local_now` is in the space's time zone."""
    return local_now.date() if local_now.hour >= _DIARY_HOUR else local_now.date() - timedelta(days=1)


def load_pending_work(transaction: Transaction, *, with_llm: bool) -> list[PendingWorkRow]:
    """Return the pending work, with `agents` limited to those that can run it. Disabled work is omitted."""
    rows = [
        replace(row, agents=agents)
        for row in transaction.fetch_all(queries.LIST_PENDING_WORK, with_llm=with_llm)
        if (agents := _get_enabled_agents(row))
    ]
    return sorted(rows, key=lambda row: _KIND_ORDER.index(row.kind))


def load_timed_jobs(transaction: Transaction, now: datetime) -> list[DueJob]:
    return [
        DueJob(Job(row.space_key, row.kind, row.target), row.space_name, DEFAULT_AGENT, ZoneInfo("UTC"))
        for row in transaction.fetch_all(queries.LIST_TIMED_WORK, now=now)
    ]


def count_backlog(rows: Sequence[PendingWorkRow]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for row in rows:
        counts[row.kind] += len(row.targets)
    return dict(counts)


def select_due_jobs(rows: Sequence[PendingWorkRow], now: datetime) -> Iterator[DueJob]:
    conversation_seconds: Counter[tuple[str, str]] = Counter()
    for row in rows:
        for agent in row.agents:
            conversation_seconds[row.space.key, agent] += sum(target.conversation_seconds for target in row.targets)
    for row in rows:
        timezone = ZoneInfo(row.space.timezone)
        match row.kind:
            case "sessions":
                is_over_limit = any(
                    conversation_seconds[row.space.key, agent] >= _MAX_UNCONSOLIDATED_SECONDS for agent in row.agents
                )
                job_targets = [
                    session.uid
                    for session in row.targets
                    if is_over_limit or now.timestamp() - session.timestamp >= SESSION_IDLE_SECONDS
                ]
            case "diaries":
                earliest_day = datetime.fromtimestamp(row.targets[0].timestamp, timezone).date()
                job_targets = row.agents if earliest_day <= get_last_due_day(now.astimezone(timezone)) else []
            case _:
                job_targets = [document.uid for document in row.targets]
        for target in job_targets:
            yield DueJob(Job(row.space.key, row.kind, target), row.space.name, row.agents[0], timezone)


def _get_enabled_agents(row: PendingWorkRow) -> list[str]:
    agents = row.agents or [DEFAULT_AGENT]
    if row.kind == "documents":  # the `upkeep` option does not apply to queued documents
        return agents
    options = json.loads(row.space.options)
    if not options.get("upkeep", True):
        return []
    return [agent for agent in agents if options.get("agents", {}).get(agent, {}).get("upkeep", True)]
