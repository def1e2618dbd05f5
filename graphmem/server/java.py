"""Finds a Java runtime that can run Neo4j, or downloads one into the cache directory."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from graphmem.downloads.cache import ensure_cached
from graphmem.downloads.terminal import print_notice
from graphmem.errors import SetupError

_MIN_JAVA_VERSION = 21
_DOWNLOAD_JAVA_VERSION = 25
_VERSION_CHECK_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class JavaRuntime:
    executable: Path
    major_version: int


def find_java(cache_directory: Path) -> JavaRuntime | None:
    """Return the first supported runtime in `cache_directory`, JAVA_HOME or PATH, or None if there is none."""
    prefix = _get_install_prefix(cache_directory)
    bin_directories = [prefix / "lib/jvm/bin", prefix / "Library/lib/jvm/bin"]
    if java_home := os.environ.get("JAVA_HOME"):
        bin_directories.append(Path(java_home, "bin"))
    executables = [shutil.which("java", path=directory) for directory in bin_directories]
    executables.append(shutil.which("java"))
    for executable in executables:
        if executable and (major_version := _detect_major_version(executable)) >= _MIN_JAVA_VERSION:
            return JavaRuntime(Path(executable), major_version)
    return None


def ensure_java(cache_directory: Path) -> JavaRuntime:
    """Return a supported runtime, downloading OpenJDK into `cache_directory` if there is none."""
    prefix = _get_install_prefix(cache_directory)

    def install_openjdk(staging_directory: Path) -> None:
        from graphmem.downloads.conda import install_package

        print_notice(
            f"no Java {_MIN_JAVA_VERSION} or later found; "
            f"downloading OpenJDK {_DOWNLOAD_JAVA_VERSION} (about 200 MB, once)."
        )
        install_package(f"openjdk {_DOWNLOAD_JAVA_VERSION}.*", staging_directory, prefix)

    if java := find_java(cache_directory):
        return java
    ensure_cached(prefix, "Java", install_openjdk)
    if java := find_java(cache_directory):
        return java
    raise SetupError(
        f"The Java runtime in {prefix} does not run. Delete that directory, or install Java {_MIN_JAVA_VERSION}+."
    )


def _get_install_prefix(cache_directory: Path) -> Path:
    return cache_directory / f"openjdk-{_DOWNLOAD_JAVA_VERSION}"


def _detect_major_version(executable: str) -> int:
    """Return the major version that `executable` reports, or 0 if it does not run or reports none."""
    try:
        result = subprocess.run(
            [executable, "-version"], capture_output=True, timeout=_VERSION_CHECK_TIMEOUT_SECONDS, check=False
        )
    except OSError, subprocess.TimeoutExpired:
        return 0
    match = re.search(rb'version "(\d+)', result.stderr)
    return int(match[1]) if match else 0
