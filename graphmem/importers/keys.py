"""Maps the keys and column names that logs and spreadsheets commonly use to graphmem's field names."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from graphmem.graph.events.inputs import EVENT_FIELDS

type Synonyms = Mapping[str, tuple[str, ...]]  # each field's other names, in order of priority

_TIME_SYNONYMS = ("timestamp", "createdat", "datetime", "date", "time", "时间", "時間", "日期")
MESSAGE_SYNONYMS: Synonyms = {
    **dict.fromkeys(["role", "speaker", "id", "metadata", "messages"], ()),
    "at": _TIME_SYNONYMS,
    "content": ("text", "message", "内容", "內容"),
    "name": ("sender", "author"),
    "session": ("sessionid", "conversationid"),
}
EVENT_SYNONYMS: Synonyms = {
    **dict.fromkeys([*EVENT_FIELDS, "id", "events"], ()),
    "at": _TIME_SYNONYMS,
    "text": ("event", "事件"),
}


def normalize_keys(value: Any, synonyms: Synonyms) -> Any:
    """Return a mapping with its recognized keys renamed to field names. Any other `value` is returned unchanged."""
    if not isinstance(value, Mapping):
        return value
    fields_by_key = _map_keys_to_fields(value, synonyms)
    return {fields_by_key.get(key, key): item for key, item in value.items()}


def detect_record_format(keys: Collection[str]) -> str | None:
    """Return "messages" or "events" for a record with these `keys`, or None if it is neither."""
    message_fields = set(_map_keys_to_fields(keys, MESSAGE_SYNONYMS).values())
    has_sender_and_content = "content" in message_fields and message_fields & {"name", "speaker"}
    if "messages" in message_fields or "role" in message_fields or has_sender_and_content:
        return "messages"
    event_fields = set(_map_keys_to_fields(keys, EVENT_SYNONYMS).values())
    has_text_and_detail = "text" in event_fields and event_fields - {"text", "id", "metadata"}
    return "events" if "events" in event_fields or has_text_and_detail else None


def _map_keys_to_fields(keys: Iterable[str], synonyms: Synonyms) -> dict[str, str]:
    """Return the field name of each recognized key. Case, whitespace, underscores and hyphens are ignored."""
    keys_by_name = {re.sub(r"[\s_-]", "", key).lower(): key for key in keys}
    fields_by_key = {}
    for field, field_synonyms in synonyms.items():
        for name in (field, *field_synonyms):
            if name in keys_by_name:
                fields_by_key[keys_by_name[name]] = field
                break
    return fields_by_key
