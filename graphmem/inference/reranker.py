"""Loads the reranker, a cross-encoder that scores a query and a text jointly."""

import functools
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from graphmem.errors import SetupError
from graphmem.inference.onnx_cache import ensure_onnx_export

type Reranker = Callable[[str, Sequence[str]], list[float]]  # maps a query and texts to one logit per text

_load_lock = threading.Lock()


def load_reranker(name: str, cache_directory: Path) -> Reranker:
    with _load_lock:
        return _load_cached_reranker(name, cache_directory)


@functools.lru_cache(maxsize=1)
def _load_cached_reranker(name: str, cache_directory: Path) -> Reranker:
    export_directory = ensure_onnx_export(name, cache_directory, "reranker")
    if export_directory is None:
        raise SetupError(f"The reranker {name} cannot be converted for this CPU. Choose another reranker_model.")
    from graphmem.inference.onnx_model import OnnxReranker

    return OnnxReranker(export_directory).score_pairs
