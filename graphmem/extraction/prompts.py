"""The prompts and response models of the LLM extractor.

The class names and field names are sent to the LLM in a JSON schema. A class docstring would be sent too.
"""

from typing import Literal

from graphmem.inference.response_models import StrictModel

EVENTS_PROMPT = """\
You keep the long-term memory of a chat. List the experiences in these messages that are worth remembering.
Skip small talk and general knowledge. Write each as one or two sentences that stand alone, in the language of the chat,
with names in place of "I". `at` is when it happened, as an ISO date or time: work out words such as "last Friday"
from the message's own time. `importance` is from 0 to 1. `sources` are the numbers of the messages that say it."""
FACTS_PROMPT = """\
List the lasting facts that people state in these messages, and any other names that they go by.
Take none from questions, denials, wishes, quotations or the assistant's guesses. The subject is a name, never "I".
Use a short predicate such as: lives in, works at, works as, likes, dislikes, allergic to, birthday, sister, pet.
Keep values in the language of the chat. `sources` are the numbers of the messages that say it."""
RELATIONS_PROMPT = """\
Link events that are clearly related, by their numbers. CAUSED_BY: the source was caused by the target.
SAME_EVENT: two accounts of one occurrence. SAME_TOPIC: the same ongoing matter. Give none if you are unsure."""


class EventCandidate(StrictModel):
    text: str
    at: str | None
    importance: float
    emotion: str | None
    people: list[str]
    places: list[str]
    objects: list[str]
    topics: list[str]
    sources: list[int]


class Events(StrictModel):
    events: list[EventCandidate]


class FactCandidate(StrictModel):
    subject: str
    predicate: str
    value: str
    sources: list[int]


class AliasCandidate(StrictModel):
    name: str
    alias: str
    sources: list[int]


class Knowledge(StrictModel):
    facts: list[FactCandidate]
    aliases: list[AliasCandidate]


class RelationCandidate(StrictModel):
    source: int
    target: int
    relation: Literal["CAUSED_BY", "SAME_EVENT", "SAME_TOPIC"]


class Relations(StrictModel):
    relations: list[RelationCandidate]
