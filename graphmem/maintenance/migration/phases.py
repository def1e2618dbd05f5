"""The phases of a space's migration. A space stores the index of its phase, so their order is part of the format."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from graphmem.maintenance.migration import queries, redactions
from graphmem.maintenance.migration.aliases import migrate_aliases
from graphmem.maintenance.migration.citations import migrate_citations
from graphmem.maintenance.migration.documents import migrate_documents
from graphmem.maintenance.migration.events import migrate_events
from graphmem.maintenance.migration.facts import migrate_versions, project_histories
from graphmem.maintenance.migration.queries import KeyRow
from graphmem.maintenance.migration.sessions import migrate_messages, migrate_sessions
from graphmem.store.cypher import Query
from graphmem.store.space_transactions import WriteTransaction


class Phase(NamedTuple):
    list_query: Query[KeyRow]
    migrate_page: Callable[[WriteTransaction, Sequence[str]], None]


# An item's audience depends on its sources', and a redaction on the citations' offsets.
PHASES = (
    Phase(queries.LIST_SESSIONS, migrate_sessions),
    Phase(queries.LIST_MESSAGES, migrate_messages),
    Phase(queries.LIST_ALIASES, migrate_aliases),
    Phase(queries.LIST_EVENTS, migrate_events),
    Phase(queries.LIST_DOCUMENTS, migrate_documents),
    Phase(queries.LIST_CITATIONS, migrate_citations),
    Phase(queries.LIST_VERSIONS, migrate_versions),
    Phase(queries.LIST_HISTORIES, project_histories),
    Phase(queries.LIST_SUPPRESSED_ITEMS, redactions.redact_suppressed_items),
    Phase(queries.LIST_CAUSES, redactions.redact_repetitions_of_causes),
    Phase(queries.LIST_FORGOTTEN_ITEMS, redactions.redact_quotations_of_forgotten_items),
)
