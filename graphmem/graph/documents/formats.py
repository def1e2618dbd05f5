"""Extracts the text to chunk and search from each document format, and enforces the document size limits."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from graphmem.errors import InputError
from graphmem.text.tokens import count_tokens_up_to
from graphmem.validation import serialize_json, validate_text

MAX_DOCUMENT_MIB = 8
MAX_DOCUMENT_BYTES = MAX_DOCUMENT_MIB * 1024 * 1024
MAX_DOCUMENT_TOKENS = 400_000
FORMATS_BY_SUFFIX = {
    **dict.fromkeys([".txt", ".text"], "text"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    **dict.fromkeys([".html", ".htm"], "html"),
    ".json": "json",
    ".pdf": "pdf",
}
DOCUMENT_FORMATS = tuple(dict.fromkeys(FORMATS_BY_SUFFIX.values()))
_DEFAULT_CHARSET = "utf-8-sig"


@dataclass(frozen=True)
class DocumentContent:
    format: str
    text: str
    tokens: int
    title: str | None  # from the <title> element of an HTML page
    original: bytes | None  # None if the original bytes equal the encoded text


def parse_content(
    data: bytes, format: str, source_name: str, charset: str | None = _DEFAULT_CHARSET
) -> DocumentContent:
    """Extract the text of `data`.

    `source_name` is used in error messages. If `charset` is None, an HTML page is decoded with the charset that it
    declares, and other formats as UTF-8.
    """
    if len(data) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{source_name} is larger than the limit of {MAX_DOCUMENT_MIB} MiB. Split it.")
    title = None
    if format == "pdf":
        text = _extract_pdf_text(data, source_name)
    elif format == "html":
        text, title = _extract_html_text_and_title(decode_text(data, source_name, charset) if charset else data)
    else:
        text = decode_text(data, source_name, charset or _DEFAULT_CHARSET)
        if format == "json":
            text = _flatten_json(text, source_name)
    text = validate_text(text, source_name, max_chars=len(text))  # only replaces lone surrogates
    if not text.strip():
        advice = "; a scanned PDF needs OCR first" if format == "pdf" else ""
        raise InputError(f"{source_name} has no text to read{advice}.")
    original = None if text.encode() == data else data
    return DocumentContent(format, text, _count_tokens_within_limit(text, source_name), title, original)


def decode_text(data: bytes, source_name: str, charset: str = _DEFAULT_CHARSET) -> str:
    """Decode `data`, and convert its line endings to LF."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding=charset).read()
    except UnicodeError, LookupError:
        charset_name = charset.removesuffix("-sig").upper()
        raise InputError(f"{source_name} is not {charset_name} text. Save it as UTF-8.") from None


def _count_tokens_within_limit(text: str, source_name: str) -> int:
    token_count = count_tokens_up_to(text, MAX_DOCUMENT_TOKENS)
    if token_count is None:
        raise InputError(f"{source_name} has more than the limit of {MAX_DOCUMENT_TOKENS:,} tokens. Split it.")
    return token_count


def _extract_html_text_and_title(html: str | bytes) -> tuple[str, str | None]:
    """Return the page's main content as Markdown, without navigation or comments, and its title."""
    import trafilatura

    tree = trafilatura.load_html(html)
    if tree is None:
        return "", None
    title = tree.findtext(".//title")
    return trafilatura.extract(tree, output_format="markdown", include_comments=False) or "", title


def _extract_pdf_text(data: bytes, source_name: str) -> str:
    try:
        import pypdf
    except ImportError:
        raise InputError(
            f"Reading {source_name} needs graphmem's pdf extra: run pip install '.[pdf]' in its source directory."
        ) from None
    page_texts, token_count = [], 0
    try:
        for page in pypdf.PdfReader(io.BytesIO(data)).pages:
            page_text = page.extract_text()
            page_texts.append(page_text)
            valid_text = validate_text(page_text, source_name, MAX_DOCUMENT_BYTES)
            token_count += _count_tokens_within_limit(valid_text, source_name)
            if token_count > MAX_DOCUMENT_TOKENS:
                break  # `parse_content` rejects the text, so the remaining pages are not needed
    except InputError:
        raise
    except Exception as error:  # pypdf raises many exception types for a corrupt file
        raise InputError(
            f"{source_name} cannot be read as a PDF: {error}. Check that it is complete and has no password."
        ) from None
    return "\n\n".join(page_texts)


def _flatten_json(text: str, source_name: str) -> str:
    """Return a `key.path: value` line for each value, and a paragraph for each object in a list."""
    try:
        value = json.loads(text, parse_float=str, parse_int=str, strict=False)
        # This rejects an oversized value before the slower traversal.
        _count_tokens_within_limit(serialize_json(value, source_name), source_name)
        lines, char_count = [], 0
        for line in _format_json_lines(value, ""):
            lines.append(line)
            char_count += len(line)
            if char_count > MAX_DOCUMENT_BYTES:  # keys repeat on every line, so the text can be larger than the JSON
                raise InputError(f"{source_name} is larger than the limit of {MAX_DOCUMENT_MIB} MiB as text. Split it.")
    except json.JSONDecodeError as error:
        raise InputError(f"{source_name} is not valid JSON: {error.msg}, line {error.lineno}.") from None
    except RecursionError:
        raise InputError(f"{source_name} is nested too deeply to read.") from None
    return "\n".join(lines).strip()


def _format_json_lines(value: Any, key_path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _format_json_lines(child, f"{key_path}.{key}" if key_path else key)
    elif isinstance(value, list) and any(isinstance(child, dict | list) for child in value):
        for child in value:
            yield from _format_json_lines(child, key_path)
            yield ""
    else:
        scalars = value if isinstance(value, list) else [value]
        text = ", ".join(scalar if isinstance(scalar, str) else json.dumps(scalar) for scalar in scalars)
        yield f"{key_path}: {text}" if key_path else text
