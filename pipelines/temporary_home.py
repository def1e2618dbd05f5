"""Creates a temporary home directory for a benchmark, and runs subprocesses that use its managed server."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def run_command(command: list[str], home: Path, stdin_text: str | None = None, **extra_variables: str) -> str:
    """Run `command` with GRAPHMEM_HOME set to `home` and without GRAPHMEM_URI, and return its standard output."""
    environment = {name: value for name, value in os.environ.items() if name != "GRAPHMEM_URI"}
    environment |= {"GRAPHMEM_HOME": str(home), **extra_variables}
    process = subprocess.run(command, env=environment, input=stdin_text, stdout=subprocess.PIPE, text=True, check=True)
    return process.stdout


def run_graphmem(arguments: list[str], home: Path) -> str:
    return run_command([sys.executable, "-m", "graphmem", *arguments], home)


@contextmanager
def create_temporary_home() -> Iterator[Path]:
    """Yield an empty home directory. On exit, stop its server and delete it."""
    os.environ.pop("GRAPHMEM_URI", None)  # a benchmark must not write to the user's own server
    with tempfile.TemporaryDirectory() as directory:
        home = Path(directory)
        try:
            yield home
        finally:
            run_graphmem(["down"], home)
