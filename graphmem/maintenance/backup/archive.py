"""The archive format: gzipped JSON Lines with a header, each space followed by its nodes and edges, and an end line."""

import base64
import gzip
import json
import zlib
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from graphmem.errors import IncompatibleStoreError, InputError
from graphmem.store.cypher import Properties
from graphmem.store.declarations import KINDS, MODELS, RELATIONSHIPS, validate_properties
from graphmem.store.format import STORE_FORMAT

ARCHIVE_VERSION = 2
MAX_LINE_BYTES = 256 * 2**20  # well above the largest message or document
# Scopes come first, because the other nodes reference them. Job leases are not archived.
ARCHIVED_LABELS = ("Scope", "Session", "Document", "Fact", "Item", "Diary", "Mirror", "Receipt", "Tombstone")
LINKED_LABELS = ("Session", "Document", "Fact", "Item", "Diary")  # the labels of the nodes that have edges
# The properties of format 2 that the models no longer declare. The import's migration removes them.
_FORMAT_2_PROPERTY_TYPES = {"edits": str, "forgotten": bool, "standalone": bool}

type ArchiveRecord = dict[str, Any]


class ArchivedEdge(NamedTuple):
    """The value of an edge record, which is serialized as a list."""

    start_label: str
    start_uid: str
    type: str
    end_label: str
    end_uid: str
    properties: Properties


class ArchiveContents(NamedTuple):
    header: ArchiveRecord
    space_names: list[str]


def encode_record(record: ArchiveRecord) -> bytes:
    return json.dumps(record, ensure_ascii=False, default=_encode_value, separators=(",", ":")).encode() + b"\n"


def decode_record(line: bytes) -> ArchiveRecord:
    return dict(json.loads(line, object_hook=_decode_value))


def read_archive(path: Path) -> Iterator[tuple[ArchiveRecord, int]]:
    """Yield each record with its size in bytes."""
    try:
        with gzip.open(path) as stream:
            for line in iter(partial(stream.readline, MAX_LINE_BYTES), b""):
                yield decode_record(line), len(line)
    except EOFError, zlib.error, gzip.BadGzipFile, ValueError, TypeError, RecursionError:
        raise _build_archive_error(path, "is truncated, damaged or not a graphmem archive") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def verify_archive(path: Path) -> ArchiveContents:
    """Validate every record, so that a damaged archive is rejected before anything is written."""
    records = (record for record, _ in read_archive(path))
    header = next(records, {})
    if not isinstance(header.get("graphmem_archive"), int) or not isinstance(header.get("format"), int):
        raise _build_archive_error(path, "is not a graphmem archive")
    if header["graphmem_archive"] > ARCHIVE_VERSION or header["format"] > STORE_FORMAT:
        raise IncompatibleStoreError(f"{path} was written by a newer release. Nothing was changed. Upgrade graphmem.")
    spaces: list[Properties] = []
    scope_keys: set[str] = set()
    for index, record in enumerate(records):
        try:
            if record.get("end") == index and next(records, None) is None:
                return ArchiveContents(header, [space["name"] for space in spaces])
            if "space" in record:
                spaces.append(_validate_space(record["space"], header["format"]))
                scope_keys = set()
            elif "edge" in record:
                _validate_edge(ArchivedEdge(*record["edge"]))
            else:
                _validate_node(record["labels"], record["node"], spaces[-1], scope_keys)
                if record["labels"] == ["Scope"]:
                    scope_keys.add(record["node"]["key"])
        except InputError:
            raise
        except LookupError, TypeError, ValueError, AttributeError:
            raise _build_archive_error(path, f"is damaged at line {index + 2}") from None
    raise _build_archive_error(path, "is truncated")


def _validate_space(properties: Properties, archive_format: int) -> Properties:
    """A space without a format is migrated, which would damage one that has format 3."""
    space = validate_properties("Space", properties)
    if space.get("format", 2) != archive_format or "migration_phase" in space or "migration_cursor" in space:
        raise ValueError
    return space


def _validate_node(labels: list[str], properties: Properties, space: Properties, scope_keys: set[str]) -> None:
    if "format" not in space:
        properties = {
            name: value for name, value in properties.items() if type(value) is not _FORMAT_2_PROPERTY_TYPES.get(name)
        }
    if labels == ["Scope"]:  # the model does not declare the item counts
        properties = {name: value for name, value in properties.items() if name not in KINDS}
    most_specific_label = max(labels, key=lambda label: len(MODELS[label].inherited_labels()))
    validate_properties(most_specific_label, properties)
    has_unknown_scope = "scope" in properties and properties["scope"] not in scope_keys
    if properties["space"] != space["key"] or has_unknown_scope or set(labels).isdisjoint(ARCHIVED_LABELS):
        raise ValueError


def _validate_edge(edge: ArchivedEdge) -> None:
    if edge.start_label not in LINKED_LABELS or edge.end_label not in LINKED_LABELS or edge.type not in RELATIONSHIPS:
        raise ValueError


def _build_archive_error(path: Path, reason: str) -> InputError:
    return InputError(f"{path} {reason}. Nothing was changed. Copy or export it again.")


def _encode_value(value: Any) -> dict[str, str]:
    if isinstance(value, bytes | bytearray):
        return {"$bytes": base64.b64encode(value).decode()}
    return {"$time": (value if isinstance(value, datetime) else value.to_native()).isoformat()}


def _decode_value(value: dict[str, Any]) -> Any:
    if "$time" in value:
        return datetime.fromisoformat(value["$time"])
    return base64.b64decode(value["$bytes"]) if "$bytes" in value else value
