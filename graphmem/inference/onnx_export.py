"""Exports a sentence-transformers model to int8 ONNX. It runs as a subprocess, so that the caller never imports torch.

usage: python -m graphmem.inference.onnx_export MODEL embedding|reranker OUTPUT_DIRECTORY
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer

from graphmem.inference.onnx_model import MANIFEST_FILE_NAME, MODEL_FILE_NAME, OnnxEmbedder, OnnxReranker
from graphmem.inference.subwords import TOKENIZER_FILE_NAME, save_sentencepiece_model

_SAMPLE_SENTENCE = "We took the night train to the coast and had breakfast by the harbour."
_SAMPLE_TEXTS = [
    "Hi",
    _SAMPLE_SENTENCE,
    " Zoë's  CAFÉ:\n１２３ 🙂 ",
    "下周三下午要带猫去打疫苗。",
    "The report lists each quarter's costs, and explains why they rose. " * 30,
]
# An export is used only if its output on `_SAMPLE_TEXTS` agrees with that of the original model.
_MIN_VECTOR_SIMILARITY = 0.95
_MIN_SCORE_CORRELATION = 0.95
_MAX_PAIR_TOKENS = 256


class _EmbeddingModule(torch.nn.Module):  # type: ignore[misc]
    """The transformer with its pooling and any later layers. The batch size is 1, so there is no padding."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Any) -> Any:
        return self.model({"input_ids": ids, "attention_mask": torch.ones_like(ids)})["sentence_embedding"]


class _RerankerModule(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Any, types: Any) -> Any:
        return self.model(input_ids=ids, token_type_ids=types, attention_mask=torch.ones_like(ids)).logits


def export_reranker(name: str, output_directory: Path) -> None:
    model = CrossEncoder(name, device="cpu", max_length=_MAX_PAIR_TOKENS, model_kwargs={"attn_implementation": "eager"})
    pairs = [(_SAMPLE_SENTENCE, text) for text in _SAMPLE_TEXTS]
    expected_scores = model.predict(pairs, activation_fn=torch.nn.Identity())
    manifest = {"window": _MAX_PAIR_TOKENS}
    _write_manifest(manifest, output_directory)  # `OnnxReranker` reads it
    _write_int8_model(_RerankerModule(model.model), model.tokenizer, ["ids", "types"], output_directory)
    actual_scores = OnnxReranker(output_directory).score_pairs(_SAMPLE_SENTENCE, _SAMPLE_TEXTS)
    correlation = np.corrcoef(expected_scores, actual_scores)[0, 1]
    manifest["exported"] = bool(correlation >= _MIN_SCORE_CORRELATION)
    _write_manifest(manifest, output_directory)


def export_embedding_model(name: str, output_directory: Path) -> None:
    model = SentenceTransformer(name, device="cpu", model_kwargs={"attn_implementation": "eager"}).eval()
    prompts = model.prompts or {}
    manifest = {
        "window": model.max_seq_length,
        "query_prompt": prompts.get("query") or "",
        "document_prompt": prompts.get("document") or prompts.get("passage") or "",
        "exported": True,
    }
    _write_manifest(manifest, output_directory)  # `OnnxEmbedder` reads it
    expected_vectors = model.encode_document(_SAMPLE_TEXTS, normalize_embeddings=True)
    try:
        _write_int8_model(_EmbeddingModule(model), model.tokenizer, ["ids"], output_directory)
        save_sentencepiece_model(output_directory, model.max_seq_length, _SAMPLE_TEXTS)
        actual_vectors = np.array(OnnxEmbedder(output_directory).embed_documents(_SAMPLE_TEXTS))
        similarities = (expected_vectors * actual_vectors).sum(axis=1) / np.linalg.norm(actual_vectors, axis=1)
        manifest["exported"] = bool(similarities.min() >= _MIN_VECTOR_SIMILARITY)
    except Exception:  # `name` may have any architecture; a model that cannot be exported runs on torch
        manifest["exported"] = False
    _write_manifest(manifest, output_directory)


def _write_manifest(manifest: dict[str, Any], output_directory: Path) -> None:
    (output_directory / MANIFEST_FILE_NAME).write_text(json.dumps(manifest))


def _write_int8_model(module: Any, tokenizer: Any, input_names: list[str], output_directory: Path) -> None:
    tokenizer.backend_tokenizer.save(str(output_directory / TOKENIZER_FILE_NAME))
    float32_path = output_directory / "float32.onnx"
    token_ids = torch.tensor([tokenizer(_SAMPLE_SENTENCE)["input_ids"]])
    example_inputs = {"ids": token_ids, "types": torch.zeros_like(token_ids)}
    torch.onnx.export(
        module.eval(),
        tuple(example_inputs[name] for name in input_names),
        str(float32_path),
        input_names=input_names,
        output_names=["vector"],
        dynamic_axes={name: {1: "tokens"} for name in input_names},
        dynamo=False,
    )
    quantize_dynamic(
        float32_path,
        output_directory / MODEL_FILE_NAME,
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,  # avoids overflow on processors without VNNI instructions
        # External weights are memory-mapped, so a process loads only the embedding rows of the tokens that it uses.
        use_external_data_format=True,
    )
    float32_path.unlink()


def main() -> None:
    name, role, output_directory = sys.argv[1:4]
    exporters_by_role = {"embedding": export_embedding_model, "reranker": export_reranker}
    exporters_by_role[role](name, Path(output_directory))


if __name__ == "__main__":
    main()
