"""The cache of models exported to int8 ONNX. A missing entry is created by running `onnx_export` in a subprocess."""

import functools
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Literal

from graphmem.downloads.cache import ensure_cached
from graphmem.downloads.terminal import print_notice, show_progress
from graphmem.errors import SetupError

type ModelRole = Literal["embedding", "reranker"]

_MAX_CAUSE_CHARS = 300


def ensure_onnx_export(name: str, cache_directory: Path, role: ModelRole, version: str = "") -> Path | None:
    """Return the export directory of the model `name`, exporting it if necessary, or None if it cannot be exported."""
    # Imported here because it loads onnxruntime.
    from graphmem.inference.onnx_model import MANIFEST_FILE_NAME

    export_directory = ensure_cached(
        get_export_directory(name, cache_directory, version),
        f"the model {name}",
        functools.partial(_run_export_process, name, role),
    )
    manifest = json.loads((export_directory / MANIFEST_FILE_NAME).read_text())
    return export_directory if manifest["exported"] else None


def get_export_directory(name: str, cache_directory: Path, version: str = "") -> Path:
    digest = hashlib.sha256((name + version).encode()).hexdigest()[:8]
    return cache_directory / "models" / f"{Path(name).name}-int8-{digest}"


def _run_export_process(name: str, role: ModelRole, output_directory: Path) -> None:
    print_notice(f"downloading the {role} model {name} and converting it for this CPU (once).")
    # The subprocess imports onnxruntime before `onnx_model` can disable its telemetry.
    environment = {"ORT_DISABLE_TELEMETRY": "1", **os.environ, "HF_HUB_DISABLE_TELEMETRY": "1"}
    with show_progress("Model", None):
        process = subprocess.run(
            [sys.executable, "-P", "-m", "graphmem.inference.onnx_export", name, role, str(output_directory)],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    if process.returncode != 0:
        cause = _get_failure_cause(process)
        raise SetupError(f"Could not load the {role} model {name} ({cause}). Check its name and the network.")


def _get_failure_cause(process: subprocess.CompletedProcess[bytes]) -> str:
    """Return the last exception line in the stderr of `process`, or else its last line or the exit status."""
    lines = process.stderr.decode(errors="replace").strip().splitlines() or [f"exit status {process.returncode}"]
    cause = next((line for line in reversed(lines) if "Error: " in line), lines[-1])
    return cause[:_MAX_CAUSE_CHARS]
