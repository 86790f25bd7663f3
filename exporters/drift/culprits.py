# mypy: no-warn-return-any
"""Which slice to name, and which traces to show for it."""

import numpy as np

from exporters.drift.alert import EXAMPLES
from exporters.drift.evidence import Run
from exporters.drift.signals import Events, Traces
from exporters.drift.slices import FREE, MAX_DIMENSIONS, OVERALL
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

    def narrow(self, signal: int, slot: int, run: Run, risks: Array, wealth: float) -> int | None:
        """The smaller slice that holds all of this one's excess, or else this one. None says wait.

        A small slice's wider margin can leave it with less evidence than the traffic around it.
        `risks` is each slice's usual part of the bad events, in any unit.
        """
        places = self._since(signal, run.began)
        places = places[self._within(places, slot)]
        found = np.bincount(self._slots[:, places].ravel(), minlength=len(risks))
        held = np.clip(found / max(len(places), 1), 1e-6, 1 - 1e-6)
        usual = np.clip(risks / (risks[slot] + 1e-12), 1e-6, 1 - 1e-6)
        surprise = held * np.log(held / usual) + (1 - held) * np.log((1 - held) / (1 - usual))
        surprise *= len(places) * (risks > 0) * (held > usual)
        surprise[OVERALL] = 0
        part, by_chance = int(surprise.argmax()), np.log1p(np.count_nonzero(risks))
        rest_is_usual = 1 - held[part] <= 1.5 * run.expected / run.bad + 0.1
        if rest_is_usual and surprise[part] >= by_chance + _LEAD:
            return part
        return None if surprise[part] >= by_chance + 1 and wealth < 2 * _LEAD else slot

    def _since(self, signal: int, since: float) -> Array:
        """Places, the oldest first."""
        places = np.flatnonzero((self._signal == signal) & (self._time >= since))
        return places[np.argsort((places - self._count) % _KEPT)]

    def _within(self, places: Array, slot: int) -> Array:
        return (self._slots[:, places] == slot).any(0)
