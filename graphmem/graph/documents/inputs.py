"""Validates a document's fields, and loads its content from a string, a file or a URL."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from graphmem.errors import InputError
from graphmem.graph.documents.formats import (
    DOCUMENT_FORMATS,
    FORMATS_BY_SUFFIX,
    MAX_DOCUMENT_BYTES,
    DocumentContent,
    parse_content,
)
from graphmem.graph.documents.queries import StoredContent
from graphmem.records import Document
from graphmem.settings import Settings
from graphmem.store.ids import compute_digest
from graphmem.validation import (
    serialize_metadata,
    validate_audience,
    validate_choice,
    validate_name,
    validate_non_blank,
    validate_optional_name,
    validate_path,
    validate_text,
)

_SOURCE_FIELDS = ("text", "path", "url")
_FIELDS = (*_SOURCE_FIELDS, "title", "format", "agents", "metadata")
_FORMATS_BY_MEDIA_TYPE = {
    **dict.fromkeys(["text/html", "application/xhtml+xml"], "html"),
    "text/plain": "text",
    "text/markdown": "markdown",
    "text/csv": "csv",
    "application/json": "json",
    "application/pdf": "pdf",
}
_MAX_URL_CHARS = 8000
# The limits for a derived title: of a file or URL, and of a string, whose title may be just its first line.
_MAX_SOURCE_TITLE_CHARS = 240
_MAX_TEXT_TITLE_CHARS = 60
_TOP_HEADING = re.compile(r"\s*# +(.+)")


@dataclass(frozen=True)
class DocumentInput:
    """A validated document that is not yet stored."""

    title: str
    source: str | None
    content: DocumentContent
    agents: tuple[str, ...]
    metadata: str | None  # JSON

    @property
    def size(self) -> int:
        """The number of characters in the text, plus the number of original bytes."""
        return len(self.content.text) + len(self.content.original or b"")

    @cached_property
    def revision(self) -> str:
        return compute_digest(self.title, self.content.format, self.content.text)


class _LoadedSource(NamedTuple):
    source: str | None  # the absolute path or the URL; None for a string
    fallback_title: str
    content: DocumentContent


def load_document_input(settings: Settings, document: Any) -> DocumentInput:
    if not isinstance(document, Mapping):
        raise InputError(
            f'a document must be a dict such as {{"text": ..., "title": ...}}, not {type(document).__name__}.'
        )
    for key in document:
        validate_choice(key, "a document's field", _FIELDS)
    fields = {key: value for key, value in document.items() if value is not None}
    if len(fields.keys() & _SOURCE_FIELDS) != 1:
        raise InputError("give exactly one of text, path and url.")
    format = validate_choice(fields["format"], "format", DOCUMENT_FORMATS) if "format" in fields else None
    title = validate_optional_name(fields.get("title"), "title")
    agents, metadata = validate_audience(fields.get("agents")), serialize_metadata(fields.get("metadata"))
    if "text" in fields:
        loaded = _load_text(validate_text(fields["text"], "text", MAX_DOCUMENT_BYTES), format)
    elif "path" in fields:
        loaded = _load_file(validate_path(fields["path"]), format)
    else:
        loaded = _load_url(settings, validate_non_blank(fields["url"], "url", _MAX_URL_CHARS).strip(), format)
    return DocumentInput(title or _derive_title(loaded), loaded.source, loaded.content, agents, metadata)


def build_updated_input(
    settings: Settings, document: Document, stored: StoredContent, source_fields: dict[str, Any], title: str | None
) -> DocumentInput:
    """Return the input that replaces `document`.

    `source_fields` has the keys text, path and url. If all three are None, only the title changes; if `title` is None
    too, the document's source is read again.
    """
    if all(value is None for value in source_fields.values()):
        if title is not None:
            content = DocumentContent(document.format, stored.text, document.tokens, None, stored.original)
            return DocumentInput(validate_name(title, "title"), document.source, content, document.agents, None)
        if document.source is None:
            raise InputError(f"The document {document.id!r} has no path or url to read again. Give its new text.")
        source_field = "url" if "://" in document.source else "path"
        source_fields = {source_field: document.source, "format": document.format}
    elif source_fields["text"] is not None and document.format in ("text", "markdown", "csv", "json"):
        source_fields = source_fields | {"format": document.format}
    updated = load_document_input(settings, source_fields | {"title": title or document.title})
    return replace(updated, source=updated.source or document.source)


def list_files(directory: Path) -> Iterator[Path]:
    """Yield the files under `directory`, recursively and in sorted order.

    Hidden entries are skipped, and so are symbolic links, which may point outside `directory`. An unreadable
    subdirectory is yielded like a file.
    """
    for entry in sorted(directory.iterdir()):
        if entry.name.startswith(".") or entry.is_symlink():
            continue
        if entry.is_dir() and os.access(entry, os.R_OK | os.X_OK):
            yield from list_files(entry)
        else:
            yield entry


def _derive_title(loaded: _LoadedSource) -> str:
    content = loaded.content
    heading_match = _TOP_HEADING.match(content.text) if content.format == "markdown" else None
    raw_title = content.title or (heading_match[1] if heading_match else loaded.fallback_title)
    title = " ".join(validate_text(raw_title, "title", MAX_DOCUMENT_BYTES).split())
    max_chars = _MAX_TEXT_TITLE_CHARS if loaded.source is None else _MAX_SOURCE_TITLE_CHARS
    return title[:max_chars] or "Untitled"


def _load_text(text: str, format: str | None) -> _LoadedSource:
    content = parse_content(text.encode(), format or "markdown", "The text")
    first_line = content.text.strip().partition("\n")[0]
    return _LoadedSource(None, first_line, content)


def _load_file(path: Path, format: str | None) -> _LoadedSource:
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        raise InputError(f"{path} is a directory; add it with add_folder.")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    format = format or FORMATS_BY_SUFFIX.get(path.suffix.lower())
    if not format:
        raise InputError(
            f"The suffix of {path} is not one of {', '.join(FORMATS_BY_SUFFIX)}. Convert it, or specify its format."
        )
    source = str(path.resolve()).encode(errors="backslashreplace").decode()
    return _LoadedSource(source, path.stem, parse_content(data, format, str(path)))


def _load_url(settings: Settings, url: str, format: str | None) -> _LoadedSource:
    from graphmem.graph.documents.fetching import fetch_page, validate_url

    url_path = validate_url(url).path or ""
    page = fetch_page(url, allow_private=settings.allow_private_urls)
    format = format or _detect_page_format(page.media_type, url_path)
    if not format:
        raise InputError(f"{url} has the media type {page.media_type}, which cannot be read as a document.")
    return _LoadedSource(url, url, parse_content(page.data, format, url, page.charset))


def _detect_page_format(media_type: str, url_path: str) -> str | None:
    """Return the format of `media_type`. If that is unknown or plain text, the suffix of `url_path` has priority."""
    media_format = _FORMATS_BY_MEDIA_TYPE.get(media_type)
    if media_format in (None, "text"):
        return FORMATS_BY_SUFFIX.get(PurePosixPath(url_path).suffix.lower(), media_format)
    return media_format
