"""Imports a file, zip archive, directory, stream or URL, by passing each file to the reader for its format."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

from graphmem.errors import GraphmemError, InputError
from graphmem.graph.documents.formats import FORMATS_BY_SUFFIX, MAX_DOCUMENT_BYTES, parse_content
from graphmem.graph.documents.inputs import DocumentInput, list_files, load_document_input
from graphmem.importers import chatgpt, claude, openclaw
from graphmem.importers.batch_writer import BatchWriter
from graphmem.importers.chat import read_messages
from graphmem.importers.events import read_events
from graphmem.importers.format_detection import SourceFile, detect_format
from graphmem.importers.stats import ImportStats
from graphmem.validation import validate_path
from graphmem.workspace.directory import FACTS_FILE, WorkspaceDirectory

IngestSource = str | os.PathLike[str] | IO[bytes]

_MAX_UNCOMPRESSED_GB = 10  # of the conversation files in one zip archive
_BYTES_PER_GB = 10**9
_ZIP_SIGNATURE = b"PK\x03\x04"
_CONVERSATIONS_FILE = re.compile(r"conversations(-\d+)?\.json")
_SUPPORTED_SUFFIXES = (*FORMATS_BY_SUFFIX, ".jsonl", ".ndjson", ".zip")
_STREAM_NAME = "The input"  # replaces the file name in error messages


@dataclass(frozen=True)
class Importer:
    """Stores messages and events as it reads their files.

    Documents are yielded to `run` instead, so that the documents of several files share a batch.
    """

    writer: BatchWriter
    format: str | None  # None to detect each file's format
    session_name: str | None  # for messages that specify no session

    @property
    def _stats(self) -> ImportStats:
        return self.writer.stats

    def run(self, source: IngestSource) -> None:
        self.writer.write_documents(self._import_source(source))

    def _import_source(self, source: IngestSource) -> Iterator[DocumentInput]:
        if isinstance(source, str) and "://" in source:
            yield self._load_document({"url": source})
        elif isinstance(source, str | os.PathLike):
            path = validate_path(source)
            if os.path.isdir(path):  # noqa: PTH112 (never raises)
                yield from self._import_directory(path)
            else:
                yield from self._import_path(path)
        elif callable(getattr(source, "read", None)) and source.read(0) == b"":
            yield from self._import_stream(source)
        else:
            raise InputError(
                f"source must be a path, a URL, or a file opened in binary mode, not {type(source).__name__}."
            )

    def _import_directory(self, directory: Path) -> Iterator[DocumentInput]:
        for path in self._select_files(directory):
            self._stats.current_file = path.relative_to(directory).as_posix()
            try:
                yield from self._import_path(path)
            except InputError as error:
                # The problem is prefixed with `current_file`, so the path would be redundant.
                self._stats.reject_record("", str(error).replace(str(path), "it"))

    def _select_files(self, directory: Path) -> list[Path]:
        try:
            if self.format == "workspace" or (not self.format and (directory / FACTS_FILE).is_file()):
                self._stats.formats.append("workspace")
                paths = [directory / file_name for file_name in WorkspaceDirectory(directory).list_note_files()]
            else:
                paths = [path for path in list_files(directory) if path.suffix.lower() in _SUPPORTED_SUFFIXES]
        except OSError as error:
            raise InputError(f"Cannot read the directory {directory}: {error.strerror}.") from None
        # The other files of an extracted export are the account details and an HTML copy of the same conversations.
        export_paths = [path for path in paths if path.parent == directory and _CONVERSATIONS_FILE.fullmatch(path.name)]
        non_empty_paths = [path for path in export_paths or paths if path.is_file() and path.stat().st_size]
        if not non_empty_paths:
            raise InputError(f"{directory} contains no chat, events or documents.")
        return non_empty_paths

    def _import_path(self, path: Path) -> Iterator[DocumentInput]:
        try:
            with path.open("rb") as stream:
                if path.is_file():
                    yield from self._import_file(SourceFile(str(path), stream), path)
                else:
                    yield from self._import_stream(stream)
        except GraphmemError:  # graphmem's timeout error is also an OSError
            raise
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None

    def _import_stream(self, stream: IO[bytes]) -> Iterator[DocumentInput]:
        with tempfile.TemporaryFile() as seekable_copy:  # a pipe can be read only once
            shutil.copyfileobj(stream, seekable_copy)
            yield from self._import_file(SourceFile(_STREAM_NAME, seekable_copy), None)

    def _import_file(self, file: SourceFile, path: Path | None) -> Iterator[DocumentInput]:
        if file.read_prefix().startswith(_ZIP_SIGNATURE):
            self._import_zip(file)
            return
        format = self.format or detect_format(file)
        if format not in ("document", "workspace"):
            self._import_records(file, format)
            return
        document_format = file.detect_document_format() or "text"
        if path:
            yield self._load_document({"path": path, "format": document_format})
        else:
            file.stream.seek(0)
            content = parse_content(file.stream.read(MAX_DOCUMENT_BYTES + 1), document_format, file.name)
            yield self._load_document({"text": content.text, "title": content.title})

    def _import_zip(self, file: SourceFile) -> None:
        try:
            with zipfile.ZipFile(file.stream) as archive:
                member_names = [
                    name for name in archive.namelist() if _CONVERSATIONS_FILE.fullmatch(PurePath(name).name)
                ]
                if not member_names:
                    raise InputError(f"{file.name} is a zip with no conversations.json. Unpack it, or convert it.")
                uncompressed_bytes = sum(archive.getinfo(name).file_size for name in member_names)
                if uncompressed_bytes > _MAX_UNCOMPRESSED_GB * _BYTES_PER_GB:
                    raise InputError(f"{file.name} unpacks to more than the limit of {_MAX_UNCOMPRESSED_GB} GB.")
                for member_name in sorted(member_names):
                    with archive.open(member_name) as stream:
                        self._stats.current_file = member_name
                        member = SourceFile(f"{file.name}: {member_name}", stream)
                        self._import_records(member, self.format or detect_format(member))
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
            raise InputError(f"{file.name} cannot be read as a zip ({error}). Download it again.") from None

    def _import_records(self, file: SourceFile, format: str) -> None:
        self._stats.formats.append(format)
        previous_record_count = self._stats.record_count
        if format == "events":
            self.writer.write_events(read_events(file.read_records(), self._stats))
        else:
            self._import_messages(file, format)
        # An empty file and an empty JSON container are valid, but CSV with no recognized rows is not.
        if self._stats.record_count == previous_record_count and file.read_prefix()[:1] not in (b"", b"[", b"{"):
            raise InputError(f'{file.name} has no rows under a header such as "role,content" or "at,text".')

    def _import_messages(self, file: SourceFile, format: str) -> None:
        compactions: dict[str, openclaw.Compaction] = {}
        match format:
            case "chatgpt":
                records = chatgpt.convert_records(file.read_records())
            case "claude":
                records = claude.convert_records(file.read_records())
            case "openclaw":
                records = openclaw.convert_records(file.read_records, compactions)
            case _:
                records = file.read_records()
        self.writer.write_messages(read_messages(records, self.session_name, self._stats))
        for compaction in compactions.values():
            self.writer.write_summary(compaction)

    def _load_document(self, fields: dict[str, object]) -> DocumentInput:
        if "workspace" not in self._stats.formats:
            self._stats.formats.append("document")
        return load_document_input(self.writer.runner.engine.settings, fields)
