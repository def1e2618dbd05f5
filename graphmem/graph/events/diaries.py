"""Reads diaries, and formats one from its events when no LLM has written it."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from graphmem.graph.events import queries
from graphmem.graph.events.reader import EventFilter, load_active_events
from graphmem.records import Diary, Event
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.markdown import escape_inline


def load_day_events(transaction: ReadTransaction, day: date) -> list[Event]:
    midnight = datetime.combine(day, time())
    return load_active_events(transaction, EventFilter(since=midnight, until=midnight + timedelta(days=1)))


def format_diary(day: date, events: Sequence[Event]) -> str:
    return f"# {day}\n\n" + "\n".join(map(_format_entry, events)) + "\n"


def load_diaries(transaction: ReadTransaction, day: date | None = None) -> list[Diary]:
    """Return the diaries, oldest first. One that a deletion has invalidated is formatted from the remaining events."""
    diaries = []
    for row in transaction.fetch_all(queries.LIST_DIARIES, agent=transaction.agent, day=day and day.isoformat()):
        diary_day = date.fromisoformat(row.day)
        if row.text:
            diaries.append(Diary(diary_day, row.text))
        elif events := load_day_events(transaction, diary_day):
            diaries.append(Diary(diary_day, format_diary(diary_day, events)))
    return diaries


def _format_entry(event: Event) -> str:
    emotion = f" ({escape_inline(event.emotion)})" if event.emotion else ""
    return f"- {event.at:%H:%M} {escape_inline(event.text)}{emotion}"
