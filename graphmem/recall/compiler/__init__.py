"""Packs ranked candidates into a token budget, and renders the context. No I/O."""
