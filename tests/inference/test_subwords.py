from graphmem.inference.embedding import DEFAULT_EMBEDDING_MODEL
from graphmem.inference.onnx_cache import ensure_onnx_export
from graphmem.inference.subwords import load_encoder, load_tokenizer
from graphmem.settings import load_settings


def test_sentencepiece_encoder_matches_model_tokenizer():
    export_directory = ensure_onnx_export(DEFAULT_EMBEDDING_MODEL, load_settings({}).cache, "embedding")
    encoder = load_encoder(export_directory, max_tokens=32)
    reference_tokenizer = load_tokenizer(export_directory, max_tokens=32)

    for text in ["", "We met Zoë\tat 9:30 🙂", "週末去了台北101，ｏｋ？", "שלום עולם", "a long text " * 40]:
        assert encoder(text) == reference_tokenizer.encode(text).ids
