"""Indexes the user's notes in a workspace as one document for each file, which only the workspace's agent can read."""

from collections.abc import Mapping
from typing import NamedTuple

from graphmem.editing.document_processing import process_documents
from graphmem.editing.documents import delete_documents
from graphmem.graph.documents.formats import parse_content
from graphmem.graph.documents.inputs import DocumentInput
from graphmem.graph.documents.reader import load_documents
from graphmem.graph.documents.writer import register_documents
from graphmem.records import Document
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.effects import EditResult
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import serialize_metadata, validate_text
from graphmem.workspace import markers
from graphmem.workspace.daily_log import DailyLog, Entry
from graphmem.workspace.history import FileHistory


class IndexedNote(NamedTuple):
    """The sync state of a note file. It is stored as a JSON list, so the field order is part of the format."""

    document_uid: str
    revision: str


def extract_notes(text: str) -> str:
    """Return the user's lines. Lines with a marker, and entries, become blank, which preserves the line numbers."""
    if not markers.ANY.search(text):
        return "\n".join(line.rstrip("\r") for line in text.removeprefix("\ufeff").removesuffix("\n").split("\n"))
    lines = []
    for part in DailyLog(text, FileHistory()).parts:
        if isinstance(part, Entry):
            lines += [""] * (len(part.heading.lines) + len(part.body_lines))
        else:
            lines += ["" if part.find_marker(markers.ANY) else line.rstrip("\r\n") for line in part.lines]
    return "\n".join(lines)


def build_note_input(agent: str, file_name: str, note_text: str) -> DocumentInput | None:
    """Return the document for a file's notes, or None if `note_text` has only headings and blank lines."""
    if all(line.startswith("#") or not line.strip() for line in note_text.split("\n")):
        return None
    path = validate_text(file_name, "A file's name")
    content = parse_content(note_text.encode(), "markdown", file_name)
    return DocumentInput(path, f"workspace:{path}", content, (agent,), serialize_metadata({"workspace_path": path}))


def index_notes(
    runner: TransactionRunner,
    inputs: Mapping[str, DocumentInput],
    indexed_notes: Mapping[str, IndexedNote],
    skipped_files: set[str],
) -> dict[str, IndexedNote]:
    """Store the changed `inputs`, delete the documents of files that have no input, and return the new sync state.

    The mappings are keyed by file name, and `indexed_notes` is the state of the last sync. The documents of
    `skipped_files` are kept.
    """
    changed_inputs = {
        file_name: document
        for file_name, document in inputs.items()
        if file_name not in indexed_notes or indexed_notes[file_name].revision != document.revision
    }
    existing_files = {*inputs, *skipped_files}
    new_state = {file_name: note for file_name, note in indexed_notes.items() if file_name in existing_files}
    obsolete_uids = [note.document_uid for file_name, note in indexed_notes.items() if file_name not in existing_files]
    if not changed_inputs and not obsolete_uids:
        return new_state

    def replace_documents(transaction: WriteTransaction) -> EditResult[list[Document]]:
        obsolete_documents = load_documents(transaction, obsolete_uids)
        deletion = delete_documents(transaction, [document.id for document in obsolete_documents])
        uids = register_documents(transaction, list(changed_inputs.values()))
        return EditResult(load_documents(transaction, uids), deletion.effects)

    documents = runner.run_edit(replace_documents, None)
    process_documents(runner, documents, lambda *_: None, None)
    for file_name, document in zip(changed_inputs, documents, strict=True):
        new_state[file_name] = IndexedNote(document.id, changed_inputs[file_name].revision)
    return new_state
