"""The files in cypher/importers/."""

from graphmem.store.cypher import Statement

IMPORT_SESSION_SUMMARY = Statement("importers/import_session_summary")
