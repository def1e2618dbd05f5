"""Every file in cypher/ is declared once, is used, and parses; every declared row type matches its file's columns."""

import ast
import importlib
import re
from copy import replace

import pytest

from graphmem.resources import CYPHER_DIRECTORY
from graphmem.store.cypher import InconsistentReadError, Query, Row, Statement

SOURCE_DIRECTORY = CYPHER_DIRECTORY.parent / "graphmem"
# Users run these in Neo4j Browser, so graphmem reads them as text and declares no result type.
BROWSER_FILES = [
    "recall/draw_context",
    *(f"server/explore/{path.stem}" for path in CYPHER_DIRECTORY.glob("server/explore/*")),
]
PLACEHOLDER_VALUES = {
    "analyzer": "whitespace",
    "dimensions": "384",
    "end": "Item",
    "filters": "n.scope",
    "label": "Item",
    "labels": "Message:Item",
    "name": "graphmem_example",
    "properties": "n.uid",
    "slot": "a",
    "spare_slot": "b",
    "start": "Item",
    "uids": "[]",
}


def load_declarations():
    """Return the statements by module name and constant name."""
    declarations = {}
    for path in SOURCE_DIRECTORY.rglob("queries.py"):
        module_name = ".".join(path.relative_to(SOURCE_DIRECTORY.parent).with_suffix("").parts)
        for name, value in vars(importlib.import_module(module_name)).items():
            if isinstance(value, Statement):
                declarations[module_name, name] = value
    return declarations


def find_references(path):
    """Yield the module name and constant name of each `queries.NAME` and each imported name in a source file."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    imports = [(node.module, alias.name) for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names]
    yield from imports
    for package in (module for module, name in imports if name == "queries"):
        for node in nodes:
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "queries":
                yield f"{package}.queries", node.attr


def explain_statement(server, statement):
    """Have the server parse and plan `statement` without running it, and return its column names."""
    text = statement.fill(**PLACEHOLDER_VALUES).load_text()
    return tuple(server.driver.execute_query(f"EXPLAIN {text}").keys)


DECLARATIONS = load_declarations()


def test_declarations_and_files_correspond_one_to_one():
    file_names = [path.relative_to(CYPHER_DIRECTORY).as_posix() for path in CYPHER_DIRECTORY.rglob("*.*")]
    declared_names = [*(statement.name for statement in DECLARATIONS.values()), *BROWSER_FILES]

    assert sorted(file_names) == sorted(f"{name}.cypher" for name in declared_names)


def test_each_file_is_under_the_directory_of_its_package():
    for (module_name, _), statement in DECLARATIONS.items():
        package_directory = "/".join(module_name.split(".")[1:-1])
        assert statement.name.startswith(f"{package_directory}/")


def test_every_declaration_is_used():
    references = {reference for path in SOURCE_DIRECTORY.rglob("*.py") for reference in find_references(path)}

    assert DECLARATIONS.keys() - references == set()


def test_every_file_parses_and_returns_the_declared_columns(server, memory):
    memory.embed_missing()  # creates the schema and the vector index that the queries name

    for statement in [*DECLARATIONS.values(), *map(Statement, BROWSER_FILES)]:
        # A collected query selects its columns by name, so it fails to parse if one is missing.
        columns = explain_statement(server, statement)
        if isinstance(statement, Query) and statement.columns and not statement.collect:
            assert columns == statement.columns, statement.name
        elif isinstance(statement, Query):
            assert len(columns) == 1, statement.name
        elif statement.name not in BROWSER_FILES:
            assert columns == (), statement.name


def test_collect_rewrites_only_the_final_return():
    query = DECLARATIONS["graphmem.graph.events.queries", "LOAD_EVENTS"]

    plain_text, collected_text = replace(query, collect=False).load_text(), query.load_text()

    assert collected_text.count("RETURN") == plain_text.count("RETURN")
    assert re.findall("^RETURN.*", collected_text, re.MULTILINE) == [f"RETURN collect([{', '.join(query.columns)}])"]


def test_row_of_the_wrong_type_names_the_query_and_not_the_value():
    class ExampleRow(Row):
        uid: str
        tokens: int

    query = Query("example/load", ExampleRow)

    assert query.convert_rows([["a", 1]]) == [ExampleRow("a", 1)]
    with pytest.raises(InconsistentReadError, match="example/load") as raised:
        query.convert_rows([["a", "private text"]])
    assert "private text" not in str(raised.value)
