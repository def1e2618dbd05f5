"""Packages from conda-forge, which has both Java and spaCy's models. rattler verifies their SHA-256 checksums."""

import asyncio
import sys
import tempfile
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import rattler
from rattler.package_streaming import download_and_extract
from tenacity import retry, stop_after_attempt, wait_exponential

_CHANNEL = "conda-forge"
_MAX_ATTEMPTS = 3


def install_package(spec: str, prefix: Path, final_prefix: Path) -> None:
    """Install the package that matches `spec`, with its dependencies, in `prefix`.

    Paths embedded in the installed files point to `final_prefix`, where the caller must then move `prefix`.
    """

    async def solve_and_install(temp_directory: Path) -> None:
        records = await rattler.solve(
            [_CHANNEL],
            [spec],
            gateway=rattler.Gateway(temp_directory),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, temp_directory, alternative_target_prefix=final_prefix, show_progress=sys.stderr.isatty()
        )

    _run_download(solve_and_install, prefix)


def unpack_package(spec: str, output_directory: Path) -> None:
    """Extract the newest noarch package that matches `spec`, without its dependencies, to `output_directory`."""

    async def extract_newest(temp_directory: Path) -> None:
        record_lists = await rattler.Gateway(temp_directory).query([_CHANNEL], ["noarch"], [spec], recursive=False)
        newest_record = max(record for records in record_lists for record in records)
        await download_and_extract(rattler.Client(), newest_record.url, output_directory, newest_record.sha256)

    _run_download(extract_newest, output_directory)


@retry(stop=stop_after_attempt(_MAX_ATTEMPTS), wait=wait_exponential(), reraise=True)
def _run_download(download: Callable[[Path], Coroutine[Any, Any, None]], output_directory: Path) -> None:
    """Run `download` to completion, passing it a temporary directory inside `output_directory`."""
    # Use a separate thread, because the calling thread may already be running an event loop.
    with tempfile.TemporaryDirectory(dir=output_directory) as temp_directory, ThreadPoolExecutor(1) as executor:
        executor.submit(asyncio.run, download(Path(temp_directory))).result()
