"""Who may read an item: a set of agents, and a set of people. No I/O."""

from collections.abc import Iterable
from dataclasses import dataclass

from graphmem.store.ids import compute_digest

type People = frozenset[str] | None  # person keys; None for everyone


@dataclass(frozen=True)
class Audience:
    agents: tuple[str, ...] = ()  # sorted; empty for all of the space's agents
    people: People = None

    def covers(self, other: Audience) -> bool:
        """Return whether every agent and person of `other` is in this audience."""
        has_agents = not self.agents or (bool(other.agents) and set(other.agents) <= set(self.agents))
        has_people = self.people is None or (other.people is not None and other.people <= self.people)
        return has_agents and has_people

    def shares_agent(self, other: Audience) -> bool:
        return not self.agents or not other.agents or not set(self.agents).isdisjoint(other.agents)


def build_audience(agents: Iterable[str], people: People = None) -> Audience:
    return Audience(tuple(sorted(set(agents))), people)


def intersect_people(groups: Iterable[People]) -> People:
    closed_groups = [group for group in groups if group is not None]
    return frozenset.intersection(*closed_groups) if closed_groups else None


def compute_person_key(space_key: str, speaker_id: str | None) -> str:
    """Return a digest, so that a scope does not retain an erased speaker's id. None is the unnamed speaker."""
    return compute_digest(space_key, "person", speaker_id)
