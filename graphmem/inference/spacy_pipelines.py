"""spaCy's English and Chinese pipelines, each downloaded and loaded on first use."""

import functools
import importlib
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from graphmem.downloads.cache import ensure_cached
from graphmem.downloads.terminal import print_notice, show_progress
from graphmem.inference.fair_lock import FairLock, batch_by_length
from graphmem.text.normalization import is_chinese, simplify_chinese

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

PIPELINE_LANGUAGES = {"en": "English", "zh": "Chinese"}

_PIPELINE_VERSION = "3.8.0"
_MAX_BATCH_CHARS = 500  # another thread waits for one batch

_pipeline_lock = FairLock()  # a pipeline is not thread-safe
_torch_import_disabled = threading.Event()


def get_pipeline_directory(language: str, cache_directory: Path) -> Path:
    return cache_directory / "models" / f"{language}_core_web_sm-{_PIPELINE_VERSION}"


def disable_torch_import() -> None:
    """Prevent spaCy from importing torch, which costs 1.5 s and 550 MB and which these pipelines do not use.

    Call this only in graphmem's own processes, because a host application may need spaCy's torch models.
    """
    _torch_import_disabled.set()


def preload_pipelines(cache_directory: Path) -> None:
    with _pipeline_lock.hold():
        for language in PIPELINE_LANGUAGES:
            _load_pipeline(language, cache_directory)


def parse_texts(texts: Sequence[str], cache_directory: Path, *, skip: Sequence[str] = ()) -> list[Doc]:
    """Return a Doc for each of `texts`, without running the pipeline components named in `skip`.

    Chinese is converted to simplified characters, on which the model was trained. Offsets also apply to the original.
    """
    text_languages = ["zh" if is_chinese(text) else "en" for text in texts]
    docs_by_index: dict[int, Doc] = {}
    for language in set(text_languages):
        indexes = [index for index, text_language in enumerate(text_languages) if text_language == language]
        simplified_texts = (simplify_chinese(texts[index]) for index in indexes)
        docs: list[Doc] = []
        for batch in batch_by_length(simplified_texts, _MAX_BATCH_CHARS):
            with _pipeline_lock.hold():
                docs += _load_pipeline(language, cache_directory).pipe(batch, disable=skip)
        docs_by_index.update(zip(indexes, docs, strict=True))
    return [docs_by_index[index] for index in range(len(texts))]


@functools.cache
def _load_pipeline(language: str, cache_directory: Path) -> Language:
    spacy = _import_spacy()
    package_directory = ensure_cached(
        get_pipeline_directory(language, cache_directory),
        f"spaCy's {PIPELINE_LANGUAGES[language]} model",
        functools.partial(_download_pipeline, language),
    )
    config_path = next(package_directory.glob("site-packages/*/*/config.cfg"))
    pipeline: Language = spacy.load(config_path.parent)
    return pipeline


def _download_pipeline(language: str, output_directory: Path) -> None:
    from graphmem.downloads.conda import unpack_package

    print_notice(f"downloading spaCy's {PIPELINE_LANGUAGES[language]} model (once).")
    with show_progress("spaCy model", None):
        unpack_package(f"spacy-model-{language}_core_web_sm =={_PIPELINE_VERSION}", output_directory)


def _import_spacy() -> ModuleType:
    # A None entry in sys.modules makes `import torch` fail. If torch is already imported, it stays available.
    is_torch_blocked = (
        _torch_import_disabled.is_set() and sys.modules.setdefault("torch", None) is None  # type: ignore[arg-type]
    )
    try:
        return importlib.import_module("spacy")
    finally:
        if is_torch_blocked:
            del sys.modules["torch"]
