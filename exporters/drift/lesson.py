"""Events that wait to be learned from, which is cheaper for many at once."""

from typing import NamedTuple

import numpy as np

from exporters.drift.signals import Events
from exporters.drift.slices import MAX_DIMENSIONS
from exporters.drift.state import Array, grown

_MIXERS = np.random.default_rng(0).integers(1 << 62, size=MAX_DIMENSIONS)


class Tallies(NamedTuple):
    """Events added up, for each signal and combination of slices."""

    slots: Array
    """By dimension too."""
    signal: Array
    events: Array
    total: Array
    squares: Array
    weight: Array
    weighted_total: Array

    def where(self, chosen: Array) -> "Tallies":
        return self if chosen.all() else Tallies._make(each[..., chosen] for each in self)


class Lesson:
    def __init__(self) -> None:
        self.events: Array = np.zeros(0)
        """By signal."""
        self._slots: list[Array] = []
        self._parts: list[Events] = []
        self._traces = 0

    def __bool__(self) -> bool:
        return bool(self._parts)

    def fits(self, slots: Array) -> bool:
        return not self._slots or len(slots) == len(self._slots[0])

    def add(self, slots: Array, parts: list[Events], signals: int) -> None:
        self.events = grown(self.events, (signals,))
        for events in parts:
            self._parts.append(events._replace(trace=events.trace + self._traces))
            self.events += np.bincount(events.signal, minlength=signals)
        self._slots.append(slots)
        self._traces += slots.shape[1]

    def tallies(self) -> Tallies:
        slots, (trace, signal, value, weight) = np.hstack(self._slots), Events.joined(self._parts)
        hashes, combination = np.unique(_MIXERS[: len(slots)] @ slots, return_inverse=True)
        example = np.empty(len(hashes), np.intp)
        example[combination] = np.arange(len(combination))
        group = signal * len(hashes) + combination[trace]
        counts = np.bincount(group)
        used = np.flatnonzero(counts)
        sums = (
            np.bincount(group, each)[used] for each in (value, value**2, weight, weight * value)
        )
        signal, combination = np.divmod(used, len(hashes))
        return Tallies(slots.take(example[combination], axis=1), signal, counts[used], *sums)
