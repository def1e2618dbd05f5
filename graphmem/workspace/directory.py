"""Reads and writes a workspace's files. Writes are atomic, and no path leaves the workspace directory."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from filelock import FileLock

from graphmem.errors import ConflictError, InputError
from graphmem.graph.documents.formats import MAX_DOCUMENT_BYTES, MAX_DOCUMENT_MIB
from graphmem.graph.documents.inputs import list_files
from graphmem.store.ids import compute_digest

FACTS_FILE = "MEMORY.md"
LOG_DIRECTORY = "memory"
DIARY_DIRECTORY = "dailynotes"
_LOCK_FILE = ".graphmem.lock"
_OWNER_FILE = ".graphmem"
_STAGING_DIRECTORY_PREFIX = ".graphmem-"
_STAGING_FILE = "new"


class FileSignature(NamedTuple):
    path: str
    modified_ns: int
    size_bytes: int


def compute_owner(space_name: str, agent: str) -> str:
    """Return the value that identifies an agent in its directory's owner file."""
    return compute_digest(space_name, agent)


class WorkspaceDirectory:
    """Each `file_name` is a POSIX path relative to `root`."""

    def __init__(self, root: str | Path) -> None:
        self.root = Path(root)

    def create(self) -> None:
        try:
            self.root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use the directory {self.root}: {error.strerror}.") from None

    def read_owner(self) -> str | None:
        return self.read_file(_OWNER_FILE)

    @contextmanager
    def acquire_lock(self, owner: str) -> Iterator[None]:
        """Exclude other syncs, and permanently assign the directory to `owner`.

        A second agent is rejected, because it would treat the first agent's generated lines as the user's notes.
        """
        try:
            with FileLock(self._resolve_path(_LOCK_FILE)):
                stored_owner = self.read_owner()
                if stored_owner not in (None, owner):
                    raise ConflictError(f"{self.root} is another agent's workspace. Give each agent its own directory.")
                self.write_file(_OWNER_FILE, owner, stored_owner)
                self._remove_staging_directories()
                yield
        except OSError as error:
            raise InputError(f"Cannot use the directory {self.root}: {error.strerror}.") from None

    def list_note_files(self) -> list[str]:
        """Return the names of the files that are indexed: MEMORY.md, and the Markdown files under memory/."""
        log_directory = self.root / LOG_DIRECTORY
        paths = list_files(log_directory) if log_directory.is_dir() and not log_directory.is_symlink() else ()
        markdown_names = [path.relative_to(self.root).as_posix() for path in paths if path.suffix.lower() == ".md"]
        return [FACTS_FILE, *markdown_names]

    def read_managed_file(self, file_name: str) -> str | None:
        """Like `read_file`, for an untrusted `file_name` from an LLM. Only a note file or a diary is returned."""
        path = PurePosixPath(file_name)
        is_diary = path.parent.as_posix() == DIARY_DIRECTORY and path.suffix == ".md"
        return self.read_file(file_name) if is_diary or file_name in self.list_note_files() else None

    def read_file(self, file_name: str) -> str | None:
        """Return the text with its original line endings and byte order mark, or None if the file does not exist."""
        try:
            with self._resolve_path(file_name).open("rb") as file:
                data = file.read(MAX_DOCUMENT_BYTES + 1)
            if len(data) > MAX_DOCUMENT_BYTES:
                raise InputError(f"{file_name} is larger than {MAX_DOCUMENT_MIB} MiB. Split it.")
            return data.decode("utf-8")
        except FileNotFoundError:
            return None
        except UnicodeDecodeError:
            raise InputError(f"{file_name} is not UTF-8 text. Save it as UTF-8.") from None
        except OSError as error:
            raise InputError(f"Cannot read {file_name}: {error.strerror}.") from None

    def write_file(self, file_name: str, text: str, expected_text: str | None) -> bool:
        """Replace the file, which must still contain `expected_text`, and return whether `text` differs from that."""
        if text == (expected_text or ""):
            return False
        path = self._resolve_path(file_name)
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=_STAGING_DIRECTORY_PREFIX) as staging_directory:
            staging_path = Path(staging_directory, _STAGING_FILE)
            with staging_path.open("wb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            if self.read_file(file_name) != expected_text:
                raise InputError(f"{file_name} was modified during the sync. The next sync applies the changes.")
            if expected_text is not None:
                shutil.copymode(path, staging_path)
            staging_path.replace(path)
        return True

    def remove_file(self, file_name: str) -> None:
        self._resolve_path(file_name).unlink(missing_ok=True)

    def compute_signature(self) -> list[FileSignature]:
        """Return a value that changes whenever a note file changes."""
        signatures = []
        for file_name in self.list_note_files():
            path = self.root / file_name
            if path.is_file():
                file_status = path.stat()
                signatures.append(FileSignature(str(path), file_status.st_mtime_ns, file_status.st_size))
        return signatures

    def _remove_staging_directories(self) -> None:
        """Remove the staging files of a killed sync, which could retain text that is later deleted from the store."""
        for directory in (self.root, self.root / LOG_DIRECTORY, self.root / DIARY_DIRECTORY):
            for staging_path in directory.glob(f"{_STAGING_DIRECTORY_PREFIX}*/{_STAGING_FILE}"):
                shutil.rmtree(staging_path.parent, ignore_errors=True)

    def _resolve_path(self, file_name: str) -> Path:
        path = self.root / file_name
        if path.resolve() != self.root.resolve() / file_name:
            raise InputError(f"{file_name} is a link, which could point outside the workspace. Replace it with a file.")
        return path
