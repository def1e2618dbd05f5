"""Crash-safe replacement of a server's data directory: an interruption at any point leaves one complete store."""

import shutil
from pathlib import Path


def get_replacement_home(server_directory: Path) -> Path:
    """Return the home directory of the temporary server that builds the new store for `server_directory`."""
    return server_directory / "vacuum"


def commit_swap(server_directory: Path, replacement_directory: Path) -> None:
    """Commit to replacing the store in `server_directory` with the store in `replacement_directory`.

    Both servers must be stopped. The second rename is the commit point, and `recover_swap` completes the swap.
    """
    (replacement_directory / "data").rename(server_directory / "data.new")
    (server_directory / "data").rename(server_directory / "data.old")


def recover_swap(server_directory: Path) -> None:
    """Complete a committed swap in `server_directory`, or roll back an uncommitted one."""
    data_directory = server_directory / "data"
    new_data_directory = server_directory / "data.new"
    old_data_directory = server_directory / "data.old"
    if not data_directory.exists() and new_data_directory.exists():
        new_data_directory.rename(data_directory)

    obsolete_directories = [get_replacement_home(server_directory), new_data_directory]
    if old_data_directory.exists():
        obsolete_directories += [server_directory / "logs", old_data_directory]
    for directory in obsolete_directories:
        if directory.exists():
            shutil.rmtree(directory)
