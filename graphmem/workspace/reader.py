"""Renders a workspace file for a model, from what a transaction can read. The file on disk may show more."""

import re
from contextlib import suppress
from datetime import date

from graphmem.store.space_transactions import ReadTransaction
from graphmem.workspace import contents
from graphmem.workspace.daily_log import DailyLog
from graphmem.workspace.diary_files import render_diary
from graphmem.workspace.directory import DIARY_DIRECTORY, FACTS_FILE, WorkspaceDirectory
from graphmem.workspace.facts_file import FactsFile, list_fact_uids
from graphmem.workspace.facts_renderer import render_visible_facts
from graphmem.workspace.log_renderer import render_visible_log
from graphmem.workspace.notes import extract_notes
from graphmem.workspace.state import SyncState

_DATED_FILE = re.compile(r"\w+/(\d{4}-\d\d-\d\d)(?:-\d+)?\.md")


def read_visible_file(transaction: ReadTransaction, file_name: str, *, include_notes: bool = True) -> str | None:
    """Return a note file or diary of the agent's workspace; None if there is nothing to show under `file_name`.

    Facts, events and diaries come from `transaction`. If `include_notes` is true, the user's notes come from the file,
    and keep their line numbers in indexed files. Otherwise the file is not read.
    """
    if not transaction.get_agent_options().get("workspace"):
        return None
    state = SyncState.from_store(transaction)
    text = WorkspaceDirectory(state.root).read_managed_file(file_name) if include_notes and state.root else None
    history, day = state.get_history(file_name), _parse_day(file_name)
    if file_name == FACTS_FILE:
        snapshot = contents.load_fact_snapshot(transaction, list_fact_uids(text, history))
        visible_text = render_visible_facts(FactsFile(text, history, snapshot), snapshot)
    elif file_name.startswith(f"{DIARY_DIRECTORY}/"):
        lines_by_file = contents.load_diary_lines_by_file(transaction, day) if day else {}
        visible_text = render_diary(text, lines_by_file.get(file_name, []), history)
    elif day:
        events = contents.load_events_by_file(transaction, day).get(file_name, [])
        visible_text = render_visible_log(DailyLog(text, history), str(day), events)
    else:
        visible_text = extract_notes(text or "")
    return visible_text if visible_text or text is not None else None


def _parse_day(file_name: str) -> date | None:
    if match := _DATED_FILE.fullmatch(file_name):
        with suppress(ValueError):
            day = date.fromisoformat(match[1])
            return day if date.min.year < day.year < date.max.year else None
    return None
