"""Detects a file's format from its content, and selects the reader for its records."""

import codecs
import io
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from typing import IO, Any

from graphmem.errors import InputError
from graphmem.graph.documents.formats import FORMATS_BY_SUFFIX
from graphmem.importers import csv_records, json_records
from graphmem.importers.keys import detect_record_format
from graphmem.importers.records import Record

_PREFIX_BYTES = 4096
_SAMPLE_RECORD_COUNT = 20
_MAX_LIST_DEPTH = 3
_JSON_RECORD_PREFIXES = (b'{"', b"[{", b"[\n")  # unlike a bare bracket, these are unlikely to begin prose


@dataclass(frozen=True)
class SourceFile:
    """A named, seekable stream. Each method reads it from the start."""

    name: str
    stream: IO[bytes]

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def read_prefix(self) -> bytes:
        """Return the first bytes, without a byte order mark or leading whitespace."""
        self.stream.seek(0)
        return self.stream.read(_PREFIX_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()

    def read_records(self) -> Generator[Record]:
        is_json = self.read_prefix().startswith((b"[", b"{")) or self.suffix in (".json", ".jsonl")
        read_text_records = json_records.read_records if is_json else csv_records.read_records
        self.stream.seek(0)
        text_stream = io.TextIOWrapper(self.stream, encoding="utf-8-sig")
        try:
            yield from read_text_records(text_stream)
        except UnicodeDecodeError:
            raise InputError(f"{self.name} is not UTF-8 text. Save it as UTF-8, and try again.") from None
        except InputError as error:
            raise InputError(f"{self.name}, {error}") from None
        finally:
            if not self.stream.closed:
                text_stream.detach()  # otherwise the wrapper would close the caller's stream

    def detect_document_format(self) -> str | None:
        """Return the format in which to read the file as a document, or None if its suffix is not supported."""
        prefix = self.read_prefix().lower()
        if prefix.startswith(b"%pdf-"):
            return "pdf"
        if self.suffix:
            return FORMATS_BY_SUFFIX.get(self.suffix)
        return "html" if prefix.startswith((b"<!doctype html", b"<html")) else "markdown"


def detect_format(file: SourceFile) -> str:
    """Return the `IngestFormat` of `file`."""
    document_format = file.detect_document_format()
    if document_format == "pdf" or (document_format in ("markdown", "html") and file.suffix):
        return "document"
    with closing(file.read_records()) as records:
        sample_records = list(islice(records, _SAMPLE_RECORD_COUNT))
    if record_format := _detect_first_format((record.value for record in sample_records), depth=0):
        return record_format

    if invalid_record := next((record for record in sample_records if record.problem), None):
        if document_format in ("text", "markdown") and not file.read_prefix().startswith(_JSON_RECORD_PREFIXES):
            return "document"
        raise InputError(f"{file.name}, {invalid_record.location}: {invalid_record.problem}")
    # Here, "markdown" is only the default for a file with no suffix.
    if sample_records and document_format in (None, "markdown"):
        return "messages"  # so that each record is reported with the fields that it lacks
    if document_format:
        return "document"
    raise InputError(f"{file.name} is not a chat, a list of events or a document. Convert it, or specify its format.")


def _detect_first_format(values: Iterable[Any], depth: int) -> str | None:
    for value in values:
        if record_format := _detect_value_format(value, depth):
            return record_format
    return None


def _detect_value_format(value: Any, depth: int) -> str | None:
    if isinstance(value, list) and depth < _MAX_LIST_DEPTH:
        return _detect_first_format(value[:_SAMPLE_RECORD_COUNT], depth + 1)
    if not isinstance(value, Mapping):
        return None
    if isinstance(value.get("mapping"), Mapping) and value.keys() & {"current_node", "conversation_id", "create_time"}:
        return "chatgpt"
    if "chat_messages" in value:
        return "claude"
    if "type" in value and ("parentId" in value or (value["type"] == "session" and "role" not in value)):
        return "openclaw"
    record_format = detect_record_format(value)
    if record_format in value:
        # A JSON document can also have a key named "messages" or "events", so the key must contain such records.
        children = value[record_format]
        if children != [] and not _detect_value_format(children, depth + 1):
            return None
    return record_format
