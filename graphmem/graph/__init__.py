"""Reads and writes one node type per package, inside a transaction that the caller provides."""
