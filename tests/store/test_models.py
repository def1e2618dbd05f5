import subprocess
import sys

HOST_PROGRAM = """
import neomodel
from neo4j.graph import Graph, Node

from graphmem.store.declarations import MODELS


class Document(neomodel.StructuredNode):
    title = neomodel.StringProperty()


def resolve_node(*labels, **properties):
    return neomodel.db._object_resolution(Node(Graph(), "1", 1, labels, properties))


assert isinstance(resolve_node("Document", title="Invoice"), Document)
"""


def run_host_program(code):
    """neomodel's registry is process-wide, so each program has its own process."""
    result = subprocess.run([sys.executable, "-c", HOST_PROGRAM + code], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_neomodel_does_not_install_graphmem_constraints_in_host_database():
    output = run_host_program("neomodel.db.install_labels(MODELS['Document'], quiet=False)")

    assert "Skipping" in output


def test_host_class_keeps_its_label_when_graphmem_models_are_imported():
    output = run_host_program("""
from graphmem.store.models import Space

print(type(resolve_node("Document", title="Invoice")) is Document, type(resolve_node("Space", name="ada")) is Space)
""")

    assert output == "True True\n"
