"""Generates the constraints and indexes from the models."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from neomodel.properties import Property

from graphmem.store import queries
from graphmem.store.client import DriverClient
from graphmem.store.cypher import Statement, Transaction
from graphmem.store.declarations import MODELS, Item
from graphmem.store.queries import IndexRow

_TIMEOUT_SECONDS = 3600
_CONSTRAINT_GRACE_SECONDS = 2  # another process may be about to attach a constraint to its index


class _IndexDefinition(NamedTuple):
    name: str
    statement: Statement


def install_schema(client: DriverClient) -> None:
    """Create the missing constraints and indexes. A vector index is created once a model's dimensions are known."""
    if unowned_indexes := _list_unowned_indexes(client):
        time.sleep(_CONSTRAINT_GRACE_SECONDS)
        drop_indexes(client, [index.name for index in _list_unowned_indexes(client) if index in unowned_indexes])
    _create_indexes(client, [definition.statement for definition in _generate_definitions()])


def repair_schema(client: DriverClient) -> None:
    """Recreate every index that has failed or has been dropped."""
    failed_indexes = client.run_transaction(
        lambda transaction: transaction.fetch_one(queries.LIST_FAILED_INDEXES), _TIMEOUT_SECONDS
    )
    drop_indexes(client, failed_indexes)
    install_schema(client)


def install_vector_index(client: DriverClient, slot: str, dimensions: int) -> None:
    filters = _format_properties(Item.vector_filters)
    _create_indexes(client, [queries.CREATE_VECTOR_INDEX.fill(slot=slot, dimensions=str(dimensions), filters=filters)])


def drop_vector_index(client: DriverClient, slot: str) -> None:
    drop_indexes(client, [_format_vector_index_name(slot)])


def find_missing_indexes(transaction: Transaction) -> list[str]:
    """Return the names of the required indexes that do not exist or have failed."""
    required_names = {definition.name for definition in _generate_definitions()}
    store_state = transaction.fetch_one(queries.LOAD_STORE_STATE)
    if store_state.generation:
        required_names.add(_format_vector_index_name(store_state.slot))
    return sorted(required_names.difference(transaction.fetch_one(queries.LIST_USABLE_INDEXES)))


def _generate_definitions() -> Iterator[_IndexDefinition]:
    for label, model in MODELS.items():
        declared_properties = {name: value for name, value in vars(model).items() if isinstance(value, Property)}
        for name, declaration in declared_properties.items():
            if declaration.unique_index:
                yield _define_index(queries.CREATE_UNIQUE_CONSTRAINT, label, [name])
            if declaration.index:
                yield _define_index(queries.CREATE_RANGE_INDEX, label, [name])
            if declaration.fulltext_index:
                statement = queries.CREATE_FULLTEXT_INDEX.fill(analyzer=declaration.fulltext_index.analyzer)
                yield _define_index(statement, label, [name])
        for property_names in vars(model).get("composite_indexes", ()):
            yield _define_index(queries.CREATE_RANGE_INDEX, label, list(property_names))


def _define_index(statement: Statement, label: str, property_names: list[str]) -> _IndexDefinition:
    name = "_".join(["graphmem", label.lower(), *property_names])
    return _IndexDefinition(name, statement.fill(name=name, label=label, properties=_format_properties(property_names)))


def _list_unowned_indexes(client: DriverClient) -> list[IndexRow]:
    constraint_names = [
        name for name, statement in _generate_definitions() if statement.name == queries.CREATE_UNIQUE_CONSTRAINT.name
    ]
    return client.run_transaction(
        lambda transaction: transaction.fetch_all(queries.LIST_UNOWNED_INDEXES, constraints=constraint_names),
        _TIMEOUT_SECONDS,
    )


def drop_indexes(client: DriverClient, index_names: list[str]) -> None:
    _run_separately(client, (queries.DROP_INDEX.fill(name=name) for name in index_names if name.isidentifier()))


def _create_indexes(client: DriverClient, statements: list[Statement]) -> None:
    _run_separately(client, statements)
    client.run_transaction(
        lambda transaction: transaction.execute(queries.AWAIT_INDEXES, seconds=_TIMEOUT_SECONDS), _TIMEOUT_SECONDS
    )


def _run_separately(client: DriverClient, statements: Iterable[Statement]) -> None:
    def run_statement(statement: Statement, transaction: Transaction) -> None:
        transaction.execute(statement)

    for statement in statements:
        client.run_transaction(partial(run_statement, statement), _TIMEOUT_SECONDS, write=True)


def _format_vector_index_name(slot: str) -> str:
    return f"graphmem_vectors_{slot}"


def _format_properties(property_names: Iterable[str]) -> str:
    return ", ".join(f"n.{name}" for name in property_names)
