# mypy: no-warn-return-any
"""A bounded register of slices, each with a slot in the tables."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field

from exporters.drift.alert import DAY, HOUR
from exporters.drift.batch import Batch
from exporters.drift.state import Array, grown

# The first two dimensions are ours: all traffic, and the time of day, which explains but is never
# blamed. All traffic is also the first slot.
OVERALL, CLOCK = 0, 1
PERIOD = 2 * HOUR
"""The length of a time of day. Chores are done as each one ends."""
FREE = -1
POOLED = ""
"""The value of whatever did not fit. A trace that lacks a dimension has the value None."""

MAX_DIMENSIONS = 18
_MAX_SLOTS_PER_VALUE = 3
_RECENT_TRACES = 200
_EXPIRY = 35 * DAY


class Slices(Struct):
    dimensions: list[str] = field(default_factory=lambda: ["", ""])
    slots: list[dict[str | None, int]] = field(default_factory=lambda: [{}, {}])
    """For each dimension, the slot of each value."""
    values: list[str | None] = []
    dimension: Array = field(default_factory=lambda: np.zeros(0, np.intp))
    named: Array = field(default_factory=lambda: np.zeros(0, bool))
    """Whether an alert can name the slot."""
    share: Array = field(default_factory=lambda: np.zeros(0))
    """Of the last few hundred traces."""
    seen: Array = field(default_factory=lambda: np.zeros(0))
    free: list[int] = []

    def __len__(self) -> int:
        return len(self.values)

    def name(self, slot: int) -> dict[str, str]:
        value = self.values[slot]
        return {self.dimensions[self.dimension[slot]]: value} if slot and value else {}

    def find(self, dimension: str, value: str | None) -> int | None:
        if dimension not in self.dimensions:
            return None
        return self.slots[self.dimensions.index(dimension)].get(value)

    def among(self, dimensions: Sequence[str]) -> Array:
        """Which slots are real values of these dimensions."""
        chosen = np.array([name in dimensions for name in self.dimensions])
        return chosen[self.dimension] & self.named

    def shares(self) -> Array:
        """Among the traces that have the dimension, as sampling decides which traces have some."""
        lacking = np.array([self.share[own[None]] if None in own else 0 for own in self.slots])
        lacking[OVERALL] = 0
        return np.minimum(self.share / (1.001 - lacking[self.dimension] * self.named), 1)

    def pooled(self) -> list[str]:
        return [
            name for name, own in zip(self.dimensions, self.slots, strict=True) if POOLED in own
        ]

    def locate(self, batch: Batch, max_values: int) -> tuple[Array, list[int]]:
        """Return the slots by dimension and trace, and the slots that are new."""
        for name in batch.labels:
            if name not in self.dimensions and len(self.dimensions) < MAX_DIMENSIONS:
                self.dimensions.append(name)
                self.slots.append({})
        born: list[int] = []
        slots = np.empty((len(self.dimensions), len(batch.times)), np.intp)
        hour = str(int(batch.times[-1] % DAY // PERIOD))
        columns: list[Sequence[str | None]] = [[None], [hour]]
        columns += [batch.labels.get(name, [None]) for name in self.dimensions[CLOCK + 1 :]]
        for dimension, column in enumerate(columns):
            try:
                found = map(self.slots[dimension].__getitem__, column)
                slots[dimension] = np.fromiter(found, np.intp, len(column))
            except KeyError:
                slots[dimension] = [
                    self._admit(dimension, v or None, max_values, born) for v in column
                ]
        return slots, born

    def _admit(self, dimension: int, value: str | None, max_values: int, born: list[int]) -> int:
        slots = self.slots[dimension]
        if value not in slots and value and dimension > CLOCK and self._full(dimension, max_values):
            value = POOLED
        if value not in slots:
            if not self.free:
                self._grow()
            slots[value] = slot = self.free.pop()
            self.values[slot], self.dimension[slot] = value, dimension
            self.named[slot] = dimension == OVERALL or (dimension > CLOCK and bool(value))
            born.append(slot)
        return slots[value]

    def _full(self, dimension: int, max_values: int) -> bool:
        """Past a limit on all dimensions together, each still has room for a few values."""
        slots = self.slots[dimension]
        count = len(slots) - (None in slots) - (POOLED in slots)
        crowded = len(self) - len(self.free) >= _MAX_SLOTS_PER_VALUE * max_values
        return count >= max_values or (crowded and count >= 32)

    def _grow(self) -> None:
        size = len(self) + max(32, len(self) // 4)
        self.free = list(reversed(range(len(self), size)))
        self.values += [None] * len(self.free)
        self.dimension = grown(self.dimension, (size,), FREE)
        self.named, self.share, self.seen = (
            grown(array, (size,)) for array in (self.named, self.share, self.seen)
        )

    def count(self, slots: Array, now: float) -> None:
        traces = slots.shape[1]
        counts = np.bincount(slots.ravel(), minlength=len(self))
        pull = traces / (traces + _RECENT_TRACES) if self.share[OVERALL] else 1
        self.share += pull * (counts / traces - self.share)
        self.seen[counts > 0] = now

    def expire(self, now: float, max_values: int, slight: Array, kept: list[int]) -> Array:
        """Free the slots long unseen, and in a full dimension the idle ones that are `slight`."""
        full = np.array([self._full(each, max_values) for each in range(len(self.dimensions))])
        patience = np.where(full[self.dimension], np.where(slight, HOUR, 7 * DAY), _EXPIRY)
        stale = (self.dimension > CLOCK) & (now - self.seen > patience)
        stale[kept] = False
        expired = np.flatnonzero(stale)
        for slot in expired.tolist():
            del self.slots[self.dimension[slot]][self.values[slot]]
            self.values[slot] = None
            self.free.append(slot)
        self.dimension[stale], self.named[stale], self.share[stale] = FREE, False, 0
        return expired
