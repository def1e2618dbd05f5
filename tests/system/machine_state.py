"""The state that the state machine's rules and checks share, and the source of each step's random choices."""

import random
import re
import uuid

from reference_facts import PAST_DAYS, TODAY
from reference_model import DEFAULT_AGENT, OWNER, ReferenceModel

AGENTS = (DEFAULT_AGENT, "coach", "shop")
SPEAKERS = (OWNER, "bo", "cy")
SUBJECTS = ("Kate", "Kat")
ANCHOR_PREDICATE = "species"  # keeps each subject visible to every agent; the model ignores it

_MARKER_LETTERS = "bcfghjklmnpqrtvw"
_MARKER = re.compile(f"zq[{_MARKER_LETTERS}]{{3}}x")
_MARKERS_PER_STEP = 16
_PAST_YEAR = 2025
_FUTURE_YEAR = 2099


class InapplicableRuleError(Exception):
    """The model has nothing that the rule can apply to. It is raised before any write."""


class Choices(random.Random):
    """One step's choices. They depend little on earlier steps, so a sequence still fails when others are removed."""

    def __init__(self, seed, step_index):
        super().__init__(f"{seed} {step_index}")
        self.step_index = step_index
        self.markers = []

    def draw_boolean(self, probability):
        return self.random() < probability

    def draw_item(self, items):
        salt = self.random()
        if not (items := list(items)):
            raise InapplicableRuleError
        return min(items, key=lambda item: random.Random(f"{salt} {getattr(item, 'key', item)}").random())

    def draw_marker(self):
        number = self.step_index * _MARKERS_PER_STEP + len(self.markers)
        self.markers.append("zq" + "".join(_MARKER_LETTERS[int(digit, 16)] for digit in f"{number:03x}") + "x")
        return self.markers[-1]


class MachineState:
    def __init__(self, memory, directory):
        self.memory = memory
        self.name = f"machine-{uuid.uuid4().hex}"
        self.directory = directory / self.name
        self.directory.mkdir()
        self.spaces = {agent: memory.space(self.name, agent) for agent in AGENTS}
        self.trace = []
        self.reset()

    def reset(self):
        self.model = ReferenceModel()
        self.workspaces = {}  # by agent
        self.saved_files = {}  # an earlier text of each agent's MEMORY.md
        self.session_exports = []
        self.spaces[DEFAULT_AGENT].configure(owner=OWNER, timezone="UTC")
        self.spaces[DEFAULT_AGENT].facts.add_many([(subject, ANCHOR_PREDICATE, "human") for subject in SUBJECTS])

    def call(self, agent, method_path, *arguments, **options):
        """Call a method of the agent's `Space`, such as "facts.set", and add the call to the trace."""
        options = {name: value for name, value in options.items() if value is not None}
        formatted = [*map(repr, arguments), *(f"{name}={value!r}" for name, value in options.items())]
        self.trace.append(f"{agent}.{method_path}({', '.join(formatted)})")
        method = self.spaces[agent]
        for name in method_path.split("."):
            method = getattr(method, name)
        return method(*arguments, **options)


def find_markers(text):
    return set(_MARKER.findall(str(text)))


def format_day(day):
    """Return None for `TODAY` and for None, so that graphmem uses the current time."""
    if day in (None, TODAY):
        return None
    return f"{_PAST_YEAR if day in PAST_DAYS else _FUTURE_YEAR}-01-{day:02}"


def parse_day(time):
    if time is None:
        return None
    return time.day if time.year in (_PAST_YEAR, _FUTURE_YEAR) else TODAY
