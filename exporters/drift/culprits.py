# mypy: no-warn-return-any
"""Which slice to name, and which traces to show for it."""

import numpy as np

from exporters.drift.alert import EXAMPLES
from exporters.drift.signals import Events, Traces
from exporters.drift.slices import FREE, MAX_DIMENSIONS
from exporters.drift.state import Array

_KEPT = 8192
_LEAD = 4.0
"""The log odds by which a slice must beat all others together to be named."""
_IMPATIENCE = 0.25
"""The lead asked for shrinks by this much for each nat beyond enough, since two may be at fault."""
_TWIN_EVENTS = 12


class Culprits:
    """Remembers the latest bad events. They are never saved."""

    def __init__(self) -> None:
        self._count = 0
        self._signal = np.full(_KEPT, FREE)
        self._time = np.zeros(_KEPT)
        self._slots = np.zeros((MAX_DIMENSIONS, _KEPT), np.int32)
        self._ids = np.zeros(_KEPT, object)

    def note(self, traces: Traces, events: Events) -> None:
        bad = np.flatnonzero(events.value)[-_KEPT:]
        if len(bad):
            trace, places = events.trace[bad], (self._count + np.arange(len(bad))) % _KEPT
            self._count += len(bad)
            self._signal[places], self._time[places] = events.signal[bad], traces.times[trace]
            self._slots[: len(traces.slots), places] = traces.slots[:, trace]
            self._ids[places] = [traces.ids[index] for index in trace.tolist()]

    def examples(self, signal: int, slot: int, since: float) -> list[str]:
        """The newest first."""
        places = self._since(signal, since)
        ids = self._ids[places[self._within(places, slot)]].tolist()
        return [each for each in dict.fromkeys(reversed(ids)) if each][:EXAMPLES]

    def overlap(self, signal: int, slot: int, since: float, other: int) -> float:
        """The part of a slice's bad events that are also in another slice."""
        places = self._since(signal, since)
        places = places[self._within(places, slot)]
        return float(self._within(places, other).sum() / max(len(places), 1))

    def is_clear(self, signal: int, slot: int, since: float, wealth: Array, shares: Array) -> bool:
        """Whether the richest slice stands out enough from those that share its bad events."""
        rivals = np.flatnonzero(wealth > wealth[slot] - _LEAD - 2).tolist()
        places = self._since(signal, since)
        own = self._within(places, slot)
        # Two names for the same traffic, such as a route and its prompt, can never be told apart.
        twins = [slot]
        if own.sum() >= _TWIN_EVENTS:
            twins += [
                rival
                for rival in rivals
                if (self._within(places, rival) != own).sum() < own.sum() / 20
                and abs(shares[rival] - shares[slot]) < shares[slot] / 10
            ]
        against = np.logaddexp.reduce(wealth[np.setdiff1d(rivals, twins)])
        return bool(wealth[slot] - against >= _LEAD - _IMPATIENCE * wealth[slot])

    def _since(self, signal: int, since: float) -> Array:
        """Places, the oldest first."""
        places = np.flatnonzero((self._signal == signal) & (self._time >= since))
        return places[np.argsort((places - self._count) % _KEPT)]

    def _within(self, places: Array, slot: int) -> Array:
        return (self._slots[:, places] == slot).any(0)
