"""Migrates a database to this release's stored format."""

from collections.abc import Callable
from functools import partial

from tenacity import retry, retry_if_exception, stop_after_attempt, wait_random

from graphmem.errors import GraphmemError, IncompatibleStoreError
from graphmem.store import queries
from graphmem.store.client import DriverClient
from graphmem.store.cypher import Transaction
from graphmem.store.declarations import MODELS
from graphmem.store.format import reject_newer_format
from graphmem.store.schema import drop_indexes, install_schema

_TIMEOUT_SECONDS = 60
_PAGE_SIZE = 5000
_FORMAT_2_INDEXES = ["graphmem_factversion_scope_pinned"]  # those that format 3 does not declare

type MigrationStep = Callable[[DriverClient], None]


def _migrate_to_format_2(client: DriverClient) -> None:
    def queue_page(after_uid: str, transaction: Transaction) -> str | None:
        return transaction.fetch_one(queries.FORMAT_2_QUEUE_ITEMS, after=after_uid, limit=_PAGE_SIZE)

    install_schema(client)
    last_uid: str | None = ""
    while last_uid is not None:
        last_uid = client.run_transaction(partial(queue_page, last_uid), _TIMEOUT_SECONDS, write=True)
    client.run_transaction(
        lambda transaction: transaction.execute(queries.FORMAT_2_QUEUE_DOCUMENTS), 10 * _TIMEOUT_SECONDS, write=True
    )


def _migrate_to_format_3(migrate_spaces: MigrationStep, client: DriverClient) -> None:
    install_schema(client)
    drop_indexes(client, _FORMAT_2_INDEXES)
    migrate_spaces(client)


def _list_migration_steps(migrate_spaces: MigrationStep) -> list[tuple[str, MigrationStep]]:
    """Step N produces format N. Each must be idempotent: a process may die during one, and two may run it at once."""
    return [
        ("constraints and indexes", install_schema),
        ("queues for consolidation, diaries and summaries", _migrate_to_format_2),
        ("audiences, fact operations and redactions", partial(_migrate_to_format_3, migrate_spaces)),
    ]


def _is_schema_conflict(error: BaseException) -> bool:
    code = getattr(error.__cause__, "code", None) or ""
    return isinstance(error, GraphmemError) and (".Schema." in code or "Deadlock" in code)


# Two processes that create the same index concurrently can each make the other fail.
retry_on_schema_conflict = retry(
    retry=retry_if_exception(_is_schema_conflict), stop=stop_after_attempt(10), wait=wait_random(0.1, 1), reraise=True
)


@retry_on_schema_conflict
def migrate_store(client: DriverClient, migrate_spaces: MigrationStep) -> None:
    """`migrate_spaces` converts the spaces' data to format 3, which needs the packages above this one."""
    stored_format = client.run_transaction(_verify_store_format, _TIMEOUT_SECONDS)
    steps = _list_migration_steps(migrate_spaces)[stored_format:]
    for format_number, (step_name, run_step) in enumerate(steps, stored_format + 1):
        run_step(client)
        client.run_transaction(partial(_record_migration, format_number, step_name), _TIMEOUT_SECONDS, write=True)


def get_store_format(transaction: Transaction) -> int | None:
    """Return the stored format, or None for a database that graphmem has not initialized."""
    return transaction.fetch_optional(queries.GET_STORE_FORMAT)


def _verify_store_format(transaction: Transaction) -> int:
    """Return the stored format, 0 for a new database. Raise if this release must not write to the database."""
    stored_format = get_store_format(transaction)
    if stored_format is None and (labels := transaction.fetch_one(queries.FIND_LABELS_IN_USE, labels=list(MODELS))):
        stored_format = get_store_format(transaction)  # another process may have initialized it since
        if stored_format is None:
            raise IncompatibleStoreError(
                f"This database already contains other data under labels that graphmem uses ({', '.join(labels)}). "
                "Nothing was changed. Give graphmem a dedicated database."
            )
    reject_newer_format(stored_format or 0)
    return stored_format or 0


def _record_migration(format_number: int, step_name: str, transaction: Transaction) -> None:
    transaction.execute(queries.RECORD_MIGRATION, format=format_number, name=step_name)
