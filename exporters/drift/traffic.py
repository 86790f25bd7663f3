# mypy: no-warn-return-any
"""How much each slice has carried lately, and how much of it went wrong."""

import numpy as np
from msgspec import Struct

from exporters.drift.alert import DAY, HOUR
from exporters.drift.lesson import Tallies
from exporters.drift.state import Array, flat, grown, table

YESTERDAY, TODAY, RECENT, USUAL = range(4)
EVENTS, WEIGHT, BAD_WEIGHT = range(3)
LATELY = 6 * HOUR
_MEMORY = np.array([np.inf, np.inf, LATELY, 14 * DAY])


class Traffic(Struct):
    sums: Array = table(4, 3)
    """By window and quantity. The last two windows fade with time."""
    yesterday: float = 0
    today: float = 0
    """When those two days began."""
    faded: float = 0

    def start(self, now: float) -> None:
        self.yesterday = self.today = self.faded = now

    def fit(self, shape: tuple[int, int]) -> None:
        self.sums = grown(self.sums, shape)

    def add(self, tallies: Tallies) -> None:
        sums = flat(self.sums)
        cells = (tallies.slots + tallies.signal * self.sums.shape[-1]).ravel()
        for quantity, values in enumerate((tallies.events, tallies.weight, tallies.weighted_total)):
            repeated = np.tile(values, len(tallies.slots))
            sums[TODAY:, quantity] += np.bincount(cells, repeated, sums.shape[-1])

    def fade(self, now: float) -> None:
        elapsed, self.faded = max(now - self.faded, 0), now
        self.sums *= np.exp(-elapsed / _MEMORY)[:, None, None, None]

    def end_day(self, now: float) -> None:
        self.sums[YESTERDAY], self.sums[TODAY] = self.sums[TODAY], 0
        self.yesterday, self.today = self.today, now

    def per_day(self, now: float) -> Array:
        """The events that count, by signal and slice."""
        return self.sums[:RECENT, EVENTS].sum(0) * (DAY / max(now - self.yesterday, 1))
