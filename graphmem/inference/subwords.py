"""Converts text to the token ids of an exported model.

`tokenizers` needs a second and 250 MB to load and free a multilingual vocabulary, which dominates the cost of a short
command. SentencePiece produces the same ids at a fraction of that cost, so a compatible vocabulary is also saved in
its format.
"""

import base64
import json
from collections.abc import Callable, Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

TOKENIZER_FILE_NAME = "tokenizer.json"
_SENTENCEPIECE_FILE_NAME = "pieces.model"
_SPECIAL_TOKEN_COUNT = 2  # BOS and EOS

type Encoder = Callable[[str], list[int]]


def load_tokenizer(export_directory: Path, max_tokens: int) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(export_directory / TOKENIZER_FILE_NAME))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer


def load_encoder(export_directory: Path, max_tokens: int) -> Encoder:
    """Return a function that encodes a text as at most `max_tokens` ids, using SentencePiece if its model was saved."""
    model_path = export_directory / _SENTENCEPIECE_FILE_NAME
    if model_path.exists():
        processor = SentencePieceProcessor(model_proto=model_path.read_bytes())
        max_text_tokens = max_tokens - _SPECIAL_TOKEN_COUNT
        return lambda text: [processor.bos_id(), *processor.encode(text)[:max_text_tokens], processor.eos_id()]
    tokenizer = load_tokenizer(export_directory, max_tokens)
    return lambda text: tokenizer.encode(text).ids


def save_sentencepiece_model(export_directory: Path, max_tokens: int, sample_texts: Sequence[str]) -> None:
    """Convert the saved tokenizer to a SentencePiece model, and keep it only if both encode `sample_texts` equally."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    tokenizer_config = json.loads((export_directory / TOKENIZER_FILE_NAME).read_bytes())
    model_config = tokenizer_config["model"]
    character_map = (tokenizer_config["normalizer"] or {}).get("precompiled_charsmap")
    if model_config["type"] != "Unigram" or not character_map:
        return
    expected_ids = list(map(load_encoder(export_directory, max_tokens), sample_texts))

    piece_types_by_id = {token["id"]: "CONTROL" for token in tokenizer_config["added_tokens"]}
    piece_types_by_id[model_config["unk_id"]] = "UNKNOWN"
    pieces = [
        {"piece": piece, "score": score, "type": piece_types_by_id.get(token_id, "NORMAL")}
        for token_id, (piece, score) in enumerate(model_config["vocab"])
    ]
    model = ModelProto(pieces=pieces, normalizer_spec={"precompiled_charsmap": base64.b64decode(character_map)})
    model_path = export_directory / _SENTENCEPIECE_FILE_NAME
    model_path.write_bytes(model.SerializeToString())

    actual_ids = list(map(load_encoder(export_directory, max_tokens), sample_texts))
    if actual_ids != expected_ids:
        model_path.unlink()
