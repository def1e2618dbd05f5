"""Remembers which facts were last recalled for each session, for a reply that is added in the same process."""

import itertools
import threading
from collections.abc import Mapping

type SessionKey = tuple[str, str, str | None]  # the names of the space, the agent and the session

_MAX_SESSIONS = 10_000


class RecalledFacts:
    def __init__(self) -> None:
        self._recalls_by_session: dict[SessionKey, tuple[int, Mapping[str, str]]] = {}
        self._seq_counter = itertools.count(1)
        self._lock = threading.Lock()

    def record(self, session_key: SessionKey, values_by_uid: Mapping[str, str]) -> None:
        with self._lock:
            self._recalls_by_session.pop(session_key, None)
            self._recalls_by_session[session_key] = (next(self._seq_counter), values_by_uid)
            if len(self._recalls_by_session) > _MAX_SESSIONS:
                del self._recalls_by_session[next(iter(self._recalls_by_session))]

    def get_values(self, session_key: SessionKey) -> Mapping[str, str]:
        """Include a later recall that named no session, which may have been for this one."""
        space_name, agent, _ = session_key
        seq, values = self._recalls_by_session.get(session_key, (0, {}))
        unnamed_seq, unnamed_values = self._recalls_by_session.get((space_name, agent, None), (0, {}))
        return {**unnamed_values, **values} if unnamed_seq > seq else values
