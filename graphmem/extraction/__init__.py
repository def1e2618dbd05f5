"""Derives events, facts, aliases, diaries and summaries from stored text, locally or with an LLM."""
