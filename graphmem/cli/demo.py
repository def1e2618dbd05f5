"""The `demo` command."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphmem.cli.context import get_memory
from graphmem.cli.output import print_line
from graphmem.cli.recall import print_context

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space

_SPACE_NAME = "graphmem-demo"
_DATA_FILE = Path(__file__).with_name("demo.toml")


@click.command()
def demo() -> None:
    """Store a short English and Chinese history in the space graphmem-demo, and run sample queries on it."""
    demo_data = tomllib.loads(_DATA_FILE.read_text(encoding="utf-8"))
    space = get_memory().space(_SPACE_NAME)
    _store_demo_data(space, demo_data)
    for question in demo_data["questions"]:
        click.secho(f"\n> {question}\n", bold=True)
        print_context(space.recall(question, budget=demo_data["budget"], now=demo_data["now"]), explain=True)
    print_line(f'\nRun a query:    graphmem recall "Who is Lin?" --space {_SPACE_NAME} --explain')
    print_line("View the graph: graphmem browser")


def _store_demo_data(space: Space, demo_data: dict[str, Any]) -> None:
    """Store `demo_data` in `space`. Every write is idempotent, so the demo can run repeatedly."""
    space.configure(timezone="Asia/Taipei", owner="Ada")
    for chat in demo_data["chats"]:
        messages = [{"role": role, "content": text, "at": chat["at"]} for role, text in chat["messages"]]
        space.add(messages, chat["session"], key=chat["session"])

    events = space.events.record_many(demo_data["events"], key="events")
    for effect_index, cause_index in demo_data["caused_by"]:
        space.events.relate(events[effect_index].id, events[cause_index].id, "CAUSED_BY")

    first_message = space.messages.list(demo_data["chats"][0]["session"])[0]
    facts = []
    for fact in demo_data["facts"]:
        sources = [first_message] if fact["value"] in first_message.text else []
        facts.append(fact | {"sources": sources})
    space.facts.set_many(facts)

    space.documents.add(**demo_data["document"])
