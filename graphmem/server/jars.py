"""Downloads Neo4j's jars by their Maven coordinates, and verifies them against jars.lock."""

import hashlib
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from tenacity import retry, stop_after_attempt, wait_exponential

from graphmem.downloads.cache import ensure_cached, get_staging_directory
from graphmem.downloads.terminal import print_notice, show_progress
from graphmem.errors import SetupError

NEO4J_VERSION = "2026.08.1"
_LOCK_FILE = Path(__file__).with_name("jars.lock")
_DOWNLOAD_THREADS = 8
_MAX_DOWNLOAD_ATTEMPTS = 4
_DOWNLOAD_TIMEOUT_SECONDS = 120
_BYTES_PER_MB = 1e6


class Jar(NamedTuple):
    coordinates: str  # group:artifact:version[:classifier]
    size_bytes: int
    sha256: str

    @property
    def file_name(self) -> str:
        return self.coordinates.replace(":", "-") + ".jar"


def load_lock_file() -> list[Jar]:
    rows = (line.split() for line in _LOCK_FILE.read_text().splitlines() if not line.startswith("#"))
    return [Jar(coordinates, int(size_bytes), sha256) for coordinates, size_bytes, sha256 in rows]


def get_jars_directory(cache_directory: Path) -> Path:
    """Return the cache entry for the jars. Its name changes whenever a checksum in jars.lock does."""
    checksums = "".join(jar.sha256 for jar in load_lock_file())
    digest = hashlib.sha256(checksums.encode()).hexdigest()[:8]
    return cache_directory / f"neo4j-{NEO4J_VERSION}-{digest}"


def find_invalid_jars(jars_directory: Path) -> list[Jar]:
    """Return the jars in jars.lock that are missing from `jars_directory` or do not match their checksums."""
    return [jar for jar in load_lock_file() if not _matches_checksum(jars_directory / jar.file_name, jar)]


def ensure_jars(cache_directory: Path) -> Path:
    """Return the directory of verified jars, downloading any that are missing or corrupt."""
    jars_directory = ensure_cached(get_jars_directory(cache_directory), "Neo4j", _fetch_missing_jars, resume=True)
    if find_invalid_jars(jars_directory):
        # Resume from the existing files, so that only the invalid jars are downloaded again.
        jars_directory.rename(get_staging_directory(jars_directory))
        ensure_cached(jars_directory, "Neo4j", _fetch_missing_jars, resume=True)
    return jars_directory


def _fetch_missing_jars(staging_directory: Path) -> None:
    missing_jars = find_invalid_jars(staging_directory)
    total_bytes = sum(jar.size_bytes for jar in missing_jars)
    print_notice(f"downloading Neo4j Community {NEO4J_VERSION} (GPL-3.0; {total_bytes / _BYTES_PER_MB:.0f} MB, once).")
    executor = ThreadPoolExecutor(_DOWNLOAD_THREADS)
    try:
        with show_progress("Neo4j", total_bytes) as on_progress:
            futures = [executor.submit(_fetch_verified_jar, jar, staging_directory) for jar in missing_jars]
            for future in as_completed(futures):
                on_progress(future.result().size_bytes)
    finally:
        executor.shutdown(cancel_futures=True)


@retry(stop=stop_after_attempt(_MAX_DOWNLOAD_ATTEMPTS), wait=wait_exponential(), reraise=True)
def _fetch_verified_jar(jar: Jar, staging_directory: Path) -> Jar:
    # jgo does not write atomically and only warns about a bad checksum, so verify each jar before moving it.
    with tempfile.TemporaryDirectory(dir=staging_directory) as temp_directory:
        path = _download_jar(jar, Path(temp_directory))
        if not _matches_checksum(path, jar):
            raise SetupError(f"The download of {jar.coordinates} does not match its checksum. Try again later.")
        path.replace(staging_directory / jar.file_name)
    return jar


def _download_jar(jar: Jar, output_directory: Path) -> Path:
    from jgo.maven import MavenContext

    group_id, artifact_id, version, *classifier = jar.coordinates.split(":")
    maven = MavenContext(repo_cache=output_directory, local_repos=[], timeout=_DOWNLOAD_TIMEOUT_SECONDS)
    artifact = maven.project(group_id, artifact_id).at_version(version).artifact(classifier="".join(classifier))
    return Path(artifact.resolve())


def _matches_checksum(path: Path, jar: Jar) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == jar.sha256
