"""Writes one diary for each agent and local day."""

from collections.abc import Sequence
from datetime import date

from graphmem.extraction import queries
from graphmem.graph.events.diaries import format_diary, load_day_events
from graphmem.inference.remote import LlmClient
from graphmem.inference.response_models import TextResponse
from graphmem.records import Event
from graphmem.store.ids import compute_digest
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.text.markdown import escape_inline
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import validate_text

_MAX_INPUT_CHARS = 24_000  # the diary of a longer day is the list of its events, so that none is omitted
_PROMPT = """Write a short diary entry for this day from these events, in their language, as plain paragraphs.
Tell only what the events say."""


def list_pending_diary_days(transaction: ReadTransaction, last_day: date) -> list[date]:
    """Return the days, up to and including `last_day`, that have an event that is in no diary."""
    event_times = transaction.fetch_one(queries.LIST_PENDING_DIARY_EVENT_TIMES, agent=transaction.agent)
    days = {transaction.convert_to_local(event_time).date() for event_time in event_times}
    return sorted(day for day in days if day <= last_day)


def write_diary(runner: TransactionRunner, day: date) -> None:
    runner = runner.begin_call()
    events = runner.run_read(lambda transaction: load_day_events(transaction, day), None)
    if not events:
        return
    text = _generate_diary_text(runner.engine.llm, day, events)

    def store_diary(transaction: WriteTransaction) -> None:
        current_events = load_day_events(transaction, day)
        properties = {
            "uid": compute_digest(transaction.space_key, transaction.agent, day),
            "space": transaction.space_key,
            "agent": transaction.agent,
            "day": str(day),
            # If the events have changed since they were read, `text` may describe a deleted one.
            "text": text if current_events == events else format_diary(day, current_events),
        }
        transaction.execute(queries.STORE_DIARY, diary=properties, uids=[event.id for event in current_events])

    runner.run_write(store_diary, None)


def _generate_diary_text(llm: LlmClient | None, day: date, events: Sequence[Event]) -> str:
    """Return the diary as Markdown: the LLM's paragraphs if there are any, or else a list of the events."""
    event_list_text = format_diary(day, events)
    if llm is None or len(event_list_text) > _MAX_INPUT_CHARS:
        return event_list_text
    entries = [{"time": f"{event.at:%H:%M}", "text": event.text, "emotion": event.emotion} for event in events]
    response = llm.request_structured("summaries", _PROMPT, {"day": day, "events": entries}, TextResponse)
    lines = validate_text(response.text, "The diary").split("\n")
    paragraphs = [escape_inline(line) for line in lines if line.strip()]
    if not paragraphs:
        return event_list_text
    return f"# {day}\n\n" + "\n\n".join(paragraphs) + "\n"
