"""The fixtures `format-2-edited` and `archive-1-edited`: a space with every kind of edit and audience of format 2.

Release 0.1.0 ran `populate_edited_store`, with `WordEmbedder(8)`. It also ran `describe_space`, whose result is the
fixture `format-2-edited-answers`. Never regenerate them.
"""

import gzip
import json

from helpers import make_assistant_message, make_user_message
from stored_formats import FIXTURE_DIRECTORY, load_fixture

SPACE_NAME = "edited"
AS_OF_TIMES = ["2020-06-01", "2022-06-01", "2024-06-01", "2026-02-01", "2026-12-01", "2101-01-01"]


def load_edited_store(server, *, with_schema=False):
    """Replace the content of `server` with the fixture."""
    server.run_query("MATCH (n) DETACH DELETE n")
    load_fixture(server, FIXTURE_DIRECTORY / "format-2-edited.json.gz", with_schema=with_schema)


def load_expected_description():
    return json.loads(gzip.decompress((FIXTURE_DIRECTORY / "format-2-edited-answers.json.gz").read_bytes()))


def populate_edited_store(memory):
    space = memory.space(SPACE_NAME)
    space.configure(timezone="Europe/Oslo", owner="Ada")
    add_sessions(space)
    add_fact_edits(space)
    add_suppressed_sources(space)
    add_tool_turn(space)
    memory.space(SPACE_NAME, "kiki").events.record("Kiki watered the ferns.", at="2026-03-01")
    space.facts.add("Bobo", "drives", "a van", at="2026-01-01", key="van")
    space.entities.merge("Bobo", into="Bo")


def add_sessions(space):
    bo, cy = {"name": "Bo", "speaker": "u2"}, {"name": "Cy", "speaker": "u3"}
    tool_result = {"type": "tool_result", "tool_use_id": "c1", "content": "sunny"}
    photo = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages_by_session = {
        "owner": [make_user_message("I moved to Bergen yesterday.", metadata={"app": "web"})],
        "bo": [make_user_message("I work at Initech.", id="initech", **bo), make_user_message([tool_result])],
        "group": [make_user_message("The picnic is by the lighthouse.", **bo), make_user_message("Lovely.", **cy)],
        "photo": [make_user_message("Look at my orchids.", **bo), make_user_message([photo], **cy)],
        "greeting": [make_assistant_message("Welcome aboard.")],
        "cy": [make_user_message("I keep a secret aquarium.", id="aquarium", name="Cyrus", speaker="u3")],
    }
    for session, messages in messages_by_session.items():
        space.add([message | {"at": "2026-03-02T10:00"} for message in messages], session, key=session)
    space.consolidate()
    [employer] = space.facts.list("Bo")
    space.facts.edit(employer.id, "Initrode")
    event = space.events.record("Cy set up an aquarium.", at="2026-03-02", sources=["aquarium"], metadata={"size": 60})
    space.facts.add("Cy", "keeps", "guppies", at="2026-03-02", sources=[event.id])
    space.facts.add("Cy", "hobby", "aquarium", at="2026-03-02", sources=["aquarium"])
    space.facts.add("Cy", "hobby", "aquarium", at="2026-03-03")


def add_fact_edits(space):
    facts = space.facts
    facts.set("Ada", "desk", "attic", at="2020-01-01")
    misspelled = facts.set("Ada", "desk", "basment", at="2022-01-01", pinned=True)
    facts.add("Ada", "desk", "garden", at="2022-01-01")
    facts.edit(facts.edit(misspelled.id, "basemant").id, "basement")

    violin = facts.add("Ada", "instrument", "violin", at="2020-01-01")
    facts.add("Ada", "instrument", "flute", at="2020-01-01")
    facts.edit(violin.id, "cello", at="2024-01-01")
    facts.edit(violin.id, "viola", at="2022-01-01")

    red = facts.set("Ada", "bicycle", "red", at="2020-01-01")
    blue = facts.edit(red.id, "blue", at="2024-01-01")
    facts.retract([red.id, blue.id])
    facts.restore(red.id)

    facts.set("Ada", "title", "engineer", at="2020-01-01")
    facts.set("Ada", "title", "director", at="2100-01-01")
    facts.add("Ada", "nickname", "Addy", at="2020-01-01", agents=["kiki"])


def add_suppressed_sources(space):
    def add_turn(message_id, text, reply):
        at = "2026-04-01T09:00"
        space.add([make_user_message(text, id=message_id, at=at), make_assistant_message(reply, at=at)], message_id)

    add_turn("durian", "I adore durian. My kayak is yellow.", "Noted: you adore durian. Enjoy the weekend.")
    space.events.record("Ada: I adore durian.", at="2026-04-01", sources=["durian"], origin="extractive")
    space.events.record("Ada: My kayak is yellow.", at="2026-04-01", sources=["durian"], origin="extractive")
    space.facts.retract(space.facts.add("Ada", "adores", "durian", at="2026-04-01", sources=["durian"]).id)

    add_turn("tattoo", "I have a narwhal tattoo.", "A narwhal tattoo sounds bold. Anything else?")
    event = space.events.record("Got a narwhal tattoo.", at="2026-04-02", sources=["tattoo"])
    tattoo = space.facts.add("Ada", "tattoo", "narwhal", sources=[event.id])
    space.events.archive(event.id)
    space.facts.delete(tattoo.id)

    add_turn("glove", "I lost a mohair glove.", "What a pity.")
    space.events.archive(space.events.record("Lost a mohair glove.", at="2026-04-03", sources=["glove"]).id)

    space.documents.add("# Safe\n\nThe combination is quetzal.", "Safe", metadata={"room": "study"})
    [hit] = space.documents.search("quetzal")
    space.facts.retract(space.facts.add("Ada", "combination", "quetzal", at="2026-04-04", sources=[hit]).id)


def add_tool_turn(space):
    space.add(make_user_message("I started fencing.", id="fencing", at="2026-05-01T09:00"), "tools")
    tools = space.tools("tools")
    tools.call("fact_set", {"subject": "Ada", "predicate": "sport", "value": "fencing"})
    tools.call("event_record", {"text": "Started fencing."})
    space.add(make_assistant_message("Noted.", id="noted", at="2026-05-01T09:01"), "tools", commit=tools)


def describe_space(space):
    """Return, as JSON values, the operator's view of everything that a migration must preserve."""

    def describe_facts(facts):
        return sorted(
            [
                fact.id,
                fact.subject,
                fact.value,
                fact.at.isoformat(),
                fact.until and fact.until.isoformat(),
                fact.pinned,
                sorted(fact.sources),
                list(fact.agents),
            ]
            for fact in facts
        )

    all_facts = space.facts.list(state="all")
    return {
        "facts": describe_facts(all_facts),
        "retracted": describe_facts(space.facts.list(state="retracted")),
        "as_of": {time: describe_facts(space.facts.list(as_of=time)) for time in AS_OF_TIMES},
        "histories": {fact.id: sorted(other.id for other in space.facts.history(fact.id)) for fact in all_facts},
        "events": [[event.id, event.at.isoformat(), sorted(event.sources)] for event in space.events.list()],
        "archived_events": [event.id for event in space.events.list(archived=True)],
        "messages": {
            session.name: [[message.id, message.text] for message in space.messages.list(session.name)]
            for session in space.sessions.list()
        },
    }
