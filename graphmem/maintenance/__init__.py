"""Store-wide operations: the worker, backup, reindex, vacuum and invariant checks."""
