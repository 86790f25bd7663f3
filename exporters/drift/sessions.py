"""One user's retries are one piece of evidence, not many."""

import numpy as np

from exporters.drift.alert import HOUR
from exporters.drift.state import Array

_MAX_SESSIONS = 40_000


class Sessions:
    """Holds hashes only, and is never saved."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._hour = 0.0
        self._current: dict[int, int] = {}
        self._previous: dict[int, int] = {}

    def admit(self, sessions: list[int], times: Array) -> Array:
        """Which traces count."""
        admitted = np.ones(len(sessions), bool)
        start = 0
        while self._limit and start < len(sessions):
            self._age(times[start] // HOUR)
            stop = max(int(np.searchsorted(times, (self._hour + 1) * HOUR)), start + 1)
            admitted[start:stop][self._repeats(sessions[start:stop])] = False
            start = stop
        return admitted

    def _repeats(self, sessions: list[int]) -> list[int]:
        current, previous, repeats = self._current, self._previous, []
        for place, session in enumerate(sessions):
            if session not in current and session not in previous:
                current[session] = 1
            elif session:
                count = current.get(session, 0)
                if count + previous.get(session, 0) < self._limit:
                    current[session] = count + 1
                else:
                    repeats.append(place)
        return repeats

    def _age(self, hour: float) -> None:
        if hour != self._hour:
            self._previous = self._current if hour == self._hour + 1 else {}
            self._hour, self._current = hour, {}
        elif len(self._current) > _MAX_SESSIONS:
            # Keep the newest of the sessions that came back: they are the ones that retry.
            repeated = [item for item in self._current.items() if item[1] > 1]
            self._current = dict(repeated[-_MAX_SESSIONS // 2 :])
