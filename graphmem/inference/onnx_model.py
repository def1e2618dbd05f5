"""Runs an exported embedding model or reranker on onnxruntime."""

import contextlib
import functools
import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from graphmem.inference.subwords import load_encoder, load_tokenizer
from graphmem.text.normalization import normalize_for_models

MANIFEST_FILE_NAME = "manifest.json"
MODEL_FILE_NAME = "int8.onnx"

_MAX_CHARS_PER_TOKEN = 16  # bounds the input, so that text beyond the model's window is not tokenized
_MIN_PARALLEL_TEXTS = 4
_MAX_THREADS = 16


@contextlib.contextmanager
def _set_environment_default(name: str, value: str) -> Iterator[None]:
    """Set the environment variable `name` for the duration of the block, unless it is already set."""
    if name in os.environ:
        yield
        return
    os.environ[name] = value
    try:
        yield
    finally:
        os.environ.pop(name, None)


# onnxruntime reads this variable once, during import, and the result applies for the lifetime of the process.
# `disable_telemetry_events` is not sufficient, because the import itself starts the telemetry.
with _set_environment_default("ORT_DISABLE_TELEMETRY", "1"):
    import onnxruntime


class _OnnxModel:
    """Runs one text per call: int8 scales are computed per call, so other texts in a batch would change the result."""

    def __init__(self, export_directory: Path) -> None:
        self._manifest = json.loads((export_directory / MANIFEST_FILE_NAME).read_text())
        self._max_tokens = self._manifest["window"]
        self._max_chars = self._max_tokens * _MAX_CHARS_PER_TOKEN
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            export_directory / MODEL_FILE_NAME,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # on a CPU, it is slower than the two operators that it fuses
        )

    def _run_inference(self, inputs: dict[str, list[int]]) -> Any:
        batch = {name: np.array([values], dtype=np.int64) for name, values in inputs.items()}
        batch_output = self._session.run(None, batch)[0]
        return batch_output[0]


class OnnxEmbedder(_OnnxModel):
    def __init__(self, export_directory: Path) -> None:
        super().__init__(export_directory)
        self._encoder = load_encoder(export_directory, self._max_tokens)

    def embed_query(self, text: str) -> Any:
        return self._embed_text(self._manifest["query_prompt"] + text)

    def embed_documents(self, texts: list[str]) -> list[Any]:
        return _map_in_threads(self._embed_text, [self._manifest["document_prompt"] + text for text in texts])

    def _embed_text(self, text: str) -> Any:
        return self._run_inference({"ids": self._encoder(normalize_for_models(text[: self._max_chars]))})


class OnnxReranker(_OnnxModel):
    def __init__(self, export_directory: Path) -> None:
        super().__init__(export_directory)
        self._tokenizer = load_tokenizer(export_directory, self._max_tokens)
        self._uses_token_types = len(self._session.get_inputs()) > 1

    def score_pairs(self, query: str, texts: Sequence[str]) -> list[float]:
        return _map_in_threads(functools.partial(self._score_pair, query[: self._max_chars]), texts)

    def _score_pair(self, query: str, text: str) -> float:
        encoding = self._tokenizer.encode(normalize_for_models(query), normalize_for_models(text))
        inputs = {"ids": encoding.ids}
        if self._uses_token_types:
            inputs["types"] = encoding.type_ids
        return float(self._run_inference(inputs)[0])


def _map_in_threads[Result](function: Callable[[str], Result], texts: Sequence[str]) -> list[Result]:
    if len(texts) < _MIN_PARALLEL_TEXTS:
        return list(map(function, texts))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as executor:
        return list(executor.map(function, texts))
