"""Loads embedding models, validates their vectors, and identifies a model by its fingerprint."""

import functools
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from graphmem.inference.fair_lock import FairLock, batch_by_length
from graphmem.inference.onnx_cache import ensure_onnx_export
from graphmem.text.normalization import normalize_for_models

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

type Vector = NDArray[np.float32]

# The vector of this text is stored as the model's fingerprint, so the text must never change.
_FINGERPRINT_TEXT = "On Saturday my sister and I took the ferry to the island."
# Mutually unrelated texts, whose mean cosine similarity is the model's baseline.
_BASELINE_TEXTS = [
    _FINGERPRINT_TEXT,
    "The invoice must list the tax separately.",
    "Why does the compiler reject this loop?",
    "Simmer the lentils until they are soft.",
    "这个定理的证明用到了归纳法。",
]
_MAX_BASELINE = 0.9
# The int8 and float32 fingerprints of one model have a similarity of about 0.99; those of two models, far less.
_MIN_FINGERPRINT_SIMILARITY = 0.95
_MAX_TORCH_BATCH_CHARS = 4000  # another thread waits for one batch

_load_lock = threading.Lock()


class Embedder(Protocol):
    """The interface of the `embedder` argument of `Memory`."""

    def embed_documents(self, texts: list[str]) -> Any: ...

    def embed_query(self, text: str) -> Any: ...


@dataclass(frozen=True, eq=False)
class EmbeddingModel:
    """An embedder with its name and fingerprint. Its methods return validated unit vectors."""

    name: str
    embedder: Embedder
    fingerprint: Vector
    baseline_similarity: float  # the cosine similarity of unrelated texts: near 0 for some models and 0.75 for others

    @classmethod
    def from_embedder(cls, name: str, embedder: Embedder) -> EmbeddingModel:
        vectors = np.array([_normalize_vector(vector) for vector in embedder.embed_documents(list(_BASELINE_TEXTS))])
        pairwise_similarities = (vectors @ vectors.T)[np.triu_indices(len(_BASELINE_TEXTS), 1)]
        baseline = float(np.clip(pairwise_similarities.mean(), 0, _MAX_BASELINE))
        return cls(name, embedder, fingerprint=vectors[0], baseline_similarity=baseline)

    def matches_fingerprint(self, fingerprint: Sequence[float]) -> bool:
        """Return whether this model produced `fingerprint`, regardless of the name under which it was loaded."""
        return is_same_fingerprint(self.fingerprint, fingerprint)

    def embed_query(self, text: str) -> Vector:
        return self._validate_vector(self.embedder.embed_query(text))

    def embed_documents(self, texts: list[str]) -> dict[str, Vector]:
        return dict(zip(texts, map(self._validate_vector, self.embedder.embed_documents(texts)), strict=True))

    def _validate_vector(self, raw_vector: Any) -> Vector:
        vector = _normalize_vector(raw_vector)
        # Neo4j stores a vector with the wrong dimensions without an error, and omits it from the index.
        if vector.shape != self.fingerprint.shape:
            raise ValueError(
                f"The embedder returned a vector with {vector.size} dimensions; expected {self.fingerprint.size}."
            )
        return vector


def is_same_fingerprint(first: Sequence[float] | Vector, second: Sequence[float]) -> bool:
    return len(first) == len(second) and float(np.dot(first, second)) >= _MIN_FINGERPRINT_SIMILARITY


def _normalize_vector(raw_vector: Any) -> Vector:
    vector = np.asarray(raw_vector, dtype=np.float32)
    norm = float(np.linalg.norm(vector))
    if vector.ndim != 1 or not 0 < norm < np.inf:
        raise ValueError(
            f"The embedder must return a one-dimensional, finite, non-zero vector; got shape={vector.shape}, {norm=}."
        )
    return vector / np.float32(norm)


def load_embedding_model(name: str, device: str, cache_directory: Path) -> EmbeddingModel:
    """Return the sentence-transformers model `name`, a hub name or a local directory. It is loaded once per process."""
    directory = Path(name).expanduser()
    file_paths = sorted(path for path in directory.rglob("*") if path.is_file()) if directory.is_dir() else []
    # A local model is reloaded and exported again when one of its files changes.
    version = "".join(f"{path.name}{path.stat().st_mtime_ns}" for path in file_paths)
    resolved_name = str(directory.resolve()) if file_paths else name
    with _load_lock:
        return _load_cached_model(resolved_name, version, device, cache_directory)


@functools.lru_cache(maxsize=2)
def _load_cached_model(name: str, version: str, device: str, cache_directory: Path) -> EmbeddingModel:
    if device == "cpu" and (export_directory := ensure_onnx_export(name, cache_directory, "embedding", version)):
        from graphmem.inference.onnx_model import OnnxEmbedder

        return EmbeddingModel.from_embedder(name, OnnxEmbedder(export_directory))
    return EmbeddingModel.from_embedder(name, _TorchEmbedder(name, device))


class _TorchEmbedder:
    def __init__(self, name: str, device: str) -> None:
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(name, device=device)
        self._lock = FairLock()  # the model's tokenizer is not thread-safe

    def embed_documents(self, texts: list[str]) -> Any:
        vectors: list[Vector] = []
        for batch in batch_by_length(map(normalize_for_models, texts), _MAX_TORCH_BATCH_CHARS):
            with self._lock.hold():
                vectors.extend(self._model.encode_document(batch, show_progress_bar=False))
        return vectors

    def embed_query(self, text: str) -> Any:
        with self._lock.hold():
            return self._model.encode_query(normalize_for_models(text), show_progress_bar=False)
