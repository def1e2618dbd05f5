import inspect
import re

import pytest

from graphmem import Memory, Space
from graphmem.api.memory.documents import Documents
from graphmem.api.memory.entities import Entities
from graphmem.api.memory.events import Events
from graphmem.api.memory.facts import Facts
from graphmem.api.memory.messages import Messages
from graphmem.api.memory.sessions import Sessions
from graphmem.api.memory.workspace import Workspace
from graphmem.chat.tools.dispatch import Tools
from graphmem.maintenance.worker import Worker

PUBLIC_CLASSES = [Memory, Space, Documents, Entities, Events, Facts, Messages, Sessions, Tools, Workspace, Worker]


@pytest.mark.parametrize("public_class", PUBLIC_CLASSES)
def test_public_methods_document_each_argument_and_their_result(public_class):
    for name, method in inspect.getmembers(public_class, inspect.isfunction):
        if name.startswith("_"):
            continue
        signature, docstring = inspect.signature(method), inspect.getdoc(method)
        arguments_section = docstring.partition("Args:\n")[2].partition("\n\n")[0]

        assert re.findall(r"^ {4}\**(\w+):", arguments_section, re.MULTILINE) == list(signature.parameters)[1:], name
        assert bool(re.search("Returns:|Yields:", docstring)) == (signature.return_annotation is not None), name
