"""Embedders, the reranker, spaCy and the LLM client. Heavy libraries load on first use."""
