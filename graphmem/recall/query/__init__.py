"""Parses a query: terms, names, time ranges and follow-up context. No I/O."""
