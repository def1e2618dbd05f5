"""Converts records to events with stable idempotency keys, so that importing a file again adds nothing."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from typing import Any, NamedTuple

from graphmem.errors import InputError
from graphmem.graph.events.inputs import ENTITY_KINDS_BY_FIELD, EVENT_FIELDS, EventInput, parse_event
from graphmem.importers.keys import EVENT_SYNONYMS, normalize_keys
from graphmem.importers.occurrences import OccurrenceCounter
from graphmem.importers.records import Record
from graphmem.importers.stats import ImportStats

_NAME_SEPARATOR = re.compile("[,;|，；、]")


class KeyedEvent(NamedTuple):
    idempotency_key: str
    event: EventInput


def read_events(records: Iterable[Record], stats: ImportStats) -> Iterator[KeyedEvent]:
    """Yield the valid events, and report the invalid ones to `stats`."""
    with closing(OccurrenceCounter()) as occurrences:
        for location, value, problem in _flatten_records(records):
            if problem:
                stats.reject_record(location, problem)
                continue
            try:
                event = parse_event(_build_event_fields(value) if isinstance(value, Mapping) else value)
            except InputError as error:
                stats.reject_record(location, error)
            else:
                yield KeyedEvent(occurrences.assign_id(event.text, event.at), event)


def _flatten_records(records: Iterable[Record]) -> Iterator[Record]:
    """Normalize each record's keys, and replace an object that has an "events" list with the items of that list."""
    for record in records:
        value = normalize_keys(record.value, EVENT_SYNONYMS)
        if isinstance(value, Mapping) and isinstance(value.get("events"), list):
            for number, child in enumerate(value["events"], 1):
                yield Record(record.format_child_location("item", number), normalize_keys(child, EVENT_SYNONYMS))
        else:
            yield record._replace(value=value)


def _build_event_fields(raw_fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields for `parse_event`.

    CSV cells are strings, so name lists and the importance are parsed. Unknown keys move to the metadata, and so does
    "sources", which refers to the store that the event came from.
    """
    fields: dict[str, Any] = {"origin": "import"}
    fields |= {key: value for key, value in raw_fields.items() if key in EVENT_FIELDS and key != "sources"}
    for field in ENTITY_KINDS_BY_FIELD:
        if isinstance(names := fields.get(field), str):
            fields[field] = [name for name in _NAME_SEPARATOR.split(names) if name.strip()]
    if isinstance(fields.get("importance"), str):
        with suppress(ValueError):
            fields["importance"] = float(fields["importance"].replace(",", "."))
    extra_fields = {key: value for key, value in raw_fields.items() if key not in fields and value not in (None, [])}
    metadata = fields.get("metadata") or {}
    if extra_fields and isinstance(metadata, Mapping):
        fields["metadata"] = extra_fields | dict(metadata)
    return fields
