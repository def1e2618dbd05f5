"""Atomic cache entries: an entry is either complete or absent, even after an interrupted download."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from graphmem.errors import GraphmemError, SetupError

_MAX_CAUSE_CHARS = 300


def get_staging_directory(directory: Path) -> Path:
    """Return the directory in which `ensure_cached` builds the cache entry `directory`."""
    return directory.with_name(directory.name + ".partial")


def ensure_cached(directory: Path, description: str, populate: Callable[[Path], None], *, resume: bool = False) -> Path:
    """Return the cache entry `directory`, creating it first if it does not exist.

    `populate` writes the entry's files to a staging directory, which is then renamed to `directory`. If `resume` is
    true, the staging directory keeps the files of an interrupted attempt. `description` names the entry in errors.
    """
    if directory.is_dir():
        return directory
    staging_directory = get_staging_directory(directory)
    try:
        directory.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(directory.with_name(directory.name + ".lock")):
            if not directory.is_dir():
                if not resume:
                    shutil.rmtree(staging_directory, ignore_errors=True)
                staging_directory.mkdir(exist_ok=True)
                populate(staging_directory)
                staging_directory.rename(directory)
    except GraphmemError:
        raise
    except Exception as error:  # each download library raises its own exception types
        cause = " ".join(str(error).split())[:_MAX_CAUSE_CHARS]
        raise SetupError(
            f"Could not fetch {description}: {cause}. "
            f"Check the network connection and the free disk space in {directory.parent}, then try again."
        ) from error
    return directory
