"""The checks of the `doctor` command. They start no server and download nothing."""

import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from graphmem.api.memory.memory import Memory
from graphmem.errors import GraphmemError
from graphmem.inference.embedding import DEFAULT_EMBEDDING_MODEL
from graphmem.inference.onnx_cache import get_export_directory
from graphmem.inference.spacy_pipelines import PIPELINE_LANGUAGES, get_pipeline_directory
from graphmem.records import Check
from graphmem.server.jars import find_invalid_jars, get_jars_directory
from graphmem.server.java import find_java
from graphmem.server.managed import ManagedServer
from graphmem.settings import Settings

_BYTES_PER_GB = 1e9
_MIN_FREE_BYTES = 1 * _BYTES_PER_GB
_NOT_DOWNLOADED_DETAIL = "will be downloaded on first use"


def run_diagnostics() -> list[Check]:
    try:
        memory = Memory()
    except GraphmemError as error:
        return [Check("settings", False, str(error))]
    with memory:
        settings = memory.settings
        checks = [
            Check("settings", True, "external server" if settings.uri else "managed server"),
            _check_directory("cache", settings.cache),
        ]
        if not settings.uri:
            checks.extend(_check_managed_installation(settings))
        checks.extend(_check_server(memory))
        checks.extend(_check_models(settings))
        return checks


def _check_directory(setting_name: str, directory: Path) -> Check:
    """Check that `directory`, or else its nearest existing ancestor, is writable and has enough free space."""
    # os.path.exists never raises.
    existing_path = next(path for path in (directory, *directory.parents) if os.path.exists(path))  # noqa: PTH110
    if not existing_path.is_dir() or not os.access(existing_path, os.W_OK):
        detail = f"{existing_path} is not a writable directory; set GRAPHMEM_{setting_name.upper()}"
        return Check(setting_name, False, detail)
    free_bytes = shutil.disk_usage(existing_path).free
    return Check(setting_name, free_bytes >= _MIN_FREE_BYTES, f"{directory}, {free_bytes / _BYTES_PER_GB:.1f} GB free")


def _check_managed_installation(settings: Settings) -> Iterator[Check]:
    yield _check_directory("home", settings.home)
    yield _check_java(settings.cache)
    yield _check_jars(settings.cache)
    password_file = ManagedServer(settings).password_file
    if os.name == "posix" and password_file.is_file():
        yield _check_password_permissions(password_file)


def _check_java(cache_directory: Path) -> Check:
    if java := find_java(cache_directory):
        return Check("java", True, f"version {java.major_version}, {java.executable}")
    return Check("java", True, _NOT_DOWNLOADED_DETAIL)


def _check_jars(cache_directory: Path) -> Check:
    jars_directory = get_jars_directory(cache_directory)
    if not jars_directory.is_dir():
        return Check("jars", True, _NOT_DOWNLOADED_DETAIL)
    if invalid_jars := find_invalid_jars(jars_directory):
        return Check("jars", False, f"{len(invalid_jars)} damaged; the next start fetches them again")
    return Check("jars", True, "all match their checksums")


def _check_password_permissions(password_file: Path) -> Check:
    if password_file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return Check("password", False, f"in {password_file}, which others can read; chmod it to 600")
    return Check("password", True, f"in {password_file}")


def _check_server(memory: Memory) -> Iterator[Check]:
    if not memory.settings.uri and not ManagedServer(memory.settings).find_running():
        yield Check("server", True, "not running; it starts on first use")
        return
    try:
        status = memory.status()
    except GraphmemError as error:
        yield Check("server", False, str(error))
        return
    yield Check("server", True, f"Neo4j {status.server_version} at {status.uri}, format {status.format}")
    if memory.settings.embedding and status.without_vectors:
        yield Check("vectors", False, f"{status.without_vectors:,} missing; run `graphmem reindex --missing`")
    else:
        yield Check("vectors", True, status.embedding_model or "none yet")


def _check_models(settings: Settings) -> Iterator[Check]:
    if settings.embedding and not settings.embedding_model:
        yield _check_download("default embedding model", get_export_directory(DEFAULT_EMBEDDING_MODEL, settings.cache))
    if settings.extract_entities:
        for language_code, language_name in PIPELINE_LANGUAGES.items():
            yield _check_download(f"spaCy {language_name}", get_pipeline_directory(language_code, settings.cache))


def _check_download(check_name: str, directory: Path) -> Check:
    """Report whether the cache entry `directory` exists. A missing entry is not a failure."""
    return Check(check_name, True, "ready" if directory.is_dir() else _NOT_DOWNLOADED_DETAIL)
