# mypy: no-warn-return-any
"""The terms of each cell's bets: its income, the faults that it bets on, and the odds it gets."""

from typing import NamedTuple

import numpy as np

from exporters.drift.alert import DAY
from exporters.drift.baseline import LEARNED, Baseline, expit
from exporters.drift.signals import Traits
from exporters.drift.slices import CLOCK, OVERALL, Slices
from exporters.drift.state import Array, flat

SIZES = np.array([0.07, 0.16, 0.35, 0.77, 1.7])
"""The part spoiled, as a multiple of the square root of the usual rate."""
STAKES = np.log([0.8, 0.6, 0.5, 0.35, 0.12])[:, None]
"""Each size's part of a cell's budget. They add up to more than 1 because margins and overshoot
leave most of it unspent, the more so for small sizes. benchmarks/drift_budget.py checks that."""
RELEASE_BUDGET = 0.05
"""The part of the budget that is saved up for new releases."""
_USUAL_WAGER = 12
"""About how many nats a cell must win."""
MONTH = 30 * DAY


class Terms(NamedTuple):
    """What the bets are, by cell. They follow the baseline."""

    income: Array
    """Per second. Zero for a cell that is not watched."""
    spoiled: Array
    """By size too."""
    lost: Array
    """By size too: what any event takes from the log of a cell's wealth."""
    rate: Array
    variance: Array
    wobble: Array
    unlearned: Array
    usual_share: Array
    least: Array
    most: Array
    """The highest rate that an event's slices can excuse."""
    watched_slots: Array
    restlessness: Array
    """By signal: how much further than most a level strays in ordinary times."""

    @classmethod
    def of(
        cls, baseline: Baseline, slices: Slices, traits: Traits, active: Array, budget: float
    ) -> "Terms":
        count, clock = baseline.count, slices.dimension == CLOCK
        unlearned = count < LEARNED
        # A slice that holds all of the traffic is all traffic by another name.
        everything = (count >= 0.98 * count[:, :1]) & (slices.shares() > 0.98)
        everything[:, OVERALL] = False
        watched = slices.named & ~unlearned & ~everything & (active & ~traits.level)[:, None]
        # Signals share the budget by their weights, then dimensions and their values equally.
        members = slices.dimension[:, None] == np.arange(len(slices.dimensions))
        values = watched @ members.astype(np.float32)
        parts = traits.budget * watched.any(1)
        parts = parts / (parts.sum() + 1e-9) / np.maximum((values > 0).sum(1), 1)
        income = watched * (parts[:, None] / np.maximum(values, 1))[:, slices.dimension]

        variance = baseline.variance(slices, traits)
        # Small errors cancel, as most runs of evidence span several times of day.
        variance[:, clock] *= np.minimum(0.25 + 25 * variance[:, clock], 1)
        unknown_hour = 0.1 + 6 * traits.wobble[:, None] ** 2
        variance = np.where(unlearned & clock, unknown_hour * ~traits.level[:, None], variance)
        rate = np.maximum(baseline.rate(), traits.least[:, None])
        spoiled = np.minimum(SIZES[:, None] * np.sqrt(np.maximum(flat(rate), 0.02)), 0.9)
        wobble = baseline.wobble(slices, traits)
        return cls(
            flat(income * budget * (1 - RELEASE_BUDGET) / MONTH),
            spoiled,
            np.log1p(-spoiled),
            flat(rate),
            flat(variance),
            flat(wobble),
            flat(unlearned & ~clock),
            flat(count / (count[:, :1] + 1)),
            np.repeat(traits.least, len(slices)),
            # Failed requests may lack a label or have their own, which must not hide an outage.
            flat(np.where(traits.errors[:, None], np.minimum(5 * rate, 1), 1)),
            watched.any(0),
            4 * np.maximum(np.sqrt((wobble * ~clock).max(1)) - 0.06, 0),
        )

    def doubt(self, cells: Array, shares: Array) -> Array:
        """The variance that the errors of an event's slices bring to any run of events.

        Errors cancel while slices keep their usual shares. A newcomer may be anything, so it is
        discounted as soon as it is a noticeable part of traffic.
        """
        surge = np.sqrt(np.maximum(shares - 1.3 * self.usual_share[cells], 0))
        return np.where(self.unlearned[cells], 25 * shares, surge * self.variance[cells]).sum(0)

    def winnings(self, cells: Array, odds: Array, doubt: Array) -> Array:
        """By size: what a bad event adds to the log of a cell's wealth."""
        variance = doubt + 1.5 * self.variance[cells] + self.wobble[cells]
        spoiled = self.spoiled.take(cells, axis=1)
        ratio = spoiled / (1 - spoiled)
        shift = np.log1p(ratio / self.rate[cells])
        # This margin cancels what a normal error in the log odds adds to the chance of winning.
        margin = np.minimum(variance * _USUAL_WAGER / shift, 3 * np.sqrt(variance))
        rate = expit(np.maximum(odds, np.log(self.least[cells])) + margin)
        rate += 0.3 * rate * rate * rate  # rates near 1 are learned slowly, from below
        return np.log1p(ratio / self.bounded(cells, rate))

    def bounded(self, cells: Array | int, rate: Array) -> Array:
        return np.minimum(np.maximum(rate, self.least[cells]), self.most[cells])

    def seconds_to_see(self, cells: Array, rises: Array, per_second: Array, doubt: Array) -> Array:
        """By rise and cell: the wealth to be won, over the average gain of the best bet."""
        usual, lost = np.minimum(self.rate[cells], 0.999), self.lost[:, cells]
        won = self.winnings(cells, np.log(usual / (1 - usual)), doubt)
        risen = usual + rises[:, None, None]
        gain = np.where(risen <= 1, lost + risen * won, 0)
        # While nothing is wrong, a cell holds its income from the time that it takes to lose a nat.
        held = np.log(self.income[cells] / per_second / np.abs(lost + usual * won).clip(1e-6))
        events = np.maximum(-held - STAKES, 1) / np.maximum(gain, 1e-12)
        return events.min(1) / per_second
