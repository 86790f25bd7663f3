# mypy: no-warn-return-any
"""The evidence that a slice got worse: a Shiryaev-Roberts statistic for each signal and slice.

A cell is one signal in one slice. A fault is taken to spoil some part of the events that would
have gone well. As time passes, each cell is paid its part of the false-page budget, and bets all
that it holds on such faults, of several sizes, at odds that are fair by the baseline. A fair bet
gains nothing on average, so luck takes a cell's wealth to 1 only as often as the pay allows,
whatever the traffic and the number of cells.
"""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from exporters.drift.alert import DAY
from exporters.drift.baseline import expit
from exporters.drift.signals import Events, Traces
from exporters.drift.state import Array, flat, grown, table
from exporters.drift.terms import MONTH, RELEASE_BUDGET, SIZES, STAKES, Terms

_TIMED = [1, 3]
"""The sizes for which a CUSUM is kept too, to tell when a change began."""
_BROKE = -60.0
_CLEARED = -10.0


class Forecast(NamedTuple):
    """By event."""

    odds: Array
    doubt: Array

    def where(self, chosen: Array) -> "Forecast":
        return Forecast(self.odds[chosen], self.doubt[chosen])


class Run(NamedTuple):
    """What a cell has seen since it most likely changed."""

    began: float
    weight: float
    squared_weight: float
    bad: float
    expected: float

    @property
    def events(self) -> float:
        return self.weight**2 / self.squared_weight


class _Steps(NamedTuple):
    """Each cell's events in order, cut before every bad one."""

    cell: Array
    trace: Array
    """Of the first event."""
    last_trace: Array
    is_bad: Array
    events: Array
    won: Array
    """By size too: what the first event's being bad adds to the log of the cell's wealth."""
    sums: Array
    """A Run's sums."""
    firsts: Array
    """By cell, as is `lasts`."""
    lasts: Array
    segment: Array
    """The place of each step's cell among the cells."""


class Evidence(Struct):
    wealth: Array = table(len(SIZES))
    """Its logarithm, by size."""
    paid: Array = table(dtype=float)
    runs: Array = table(1 + len(Run._fields), len(_TIMED), dtype=float)
    """A CUSUM, then the fields of its Run."""
    released: float = 0

    def fit(self, shape: tuple[int, int]) -> None:
        self.wealth = grown(self.wealth, shape, _BROKE)
        self.paid, self.runs = grown(self.paid, shape), grown(self.runs, shape)

    def forget(self, signals: list[int] | slice, slots: Array | int | slice) -> None:
        self.wealth[:, signals, slots] = _BROKE
        self.paid[signals, slots], self.runs[..., signals, slots] = 0, 0

    def stake_on(self, releases: Array, now: float, weights: Array, budget: float) -> None:
        """Changes come with releases, so a part of the budget is saved up for each new one."""
        saved = min(max(now - self.released, 1), DAY) / MONTH * budget * RELEASE_BUDGET
        stake = np.log(saved / len(releases) * weights / (weights.sum() + 1e-9) + 1e-26)
        self.wealth[..., releases] = (STAKES + stake)[..., None]
        self.released = now

    def clear(self, signal: int) -> None:
        """The events behind a signal's evidence have been explained."""
        rich = self.totals(signal) > _CLEARED
        self.wealth[:, signal, rich], self.runs[..., signal, rich] = _CLEARED + STAKES, 0

    def totals(self, signal: int) -> Array:
        return np.logaddexp.reduce(self.wealth[:, signal])

    def run(self, signal: int, slot: int) -> Run | None:
        runs = self.runs[..., signal, slot]
        best = runs[:, runs[0].argmax()]
        return Run(*best[1:].tolist()) if best[0] > 0 else None

    def expected_rates(self, signal: int) -> Array:
        """By slot, over its runs. Zero where it has none."""
        _, _, weight, _, _, expected = self.runs[..., signal, :].sum(1)
        return expected / (weight + 1e-9)

    def weigh(
        self, traces: Traces, events: Events, forecast: Forecast, terms: Terms
    ) -> tuple[int, list[int]]:
        """Take in the events, up to the first trace that leaves a cell with enough.

        Return the last trace taken in, and the signals of any such cells.
        """
        last, width = len(traces.times) - 1, self.paid.shape[1]
        signals: list[int] = []
        while steps := _cut(traces, events, forecast, terms, width):
            gain, peak, wealth = self._play(steps, traces.times, terms)
            near = np.flatnonzero((peak.max(0) > -np.log(len(SIZES))) & steps.is_bad)
            rich = near[np.logaddexp.reduce(peak[:, near]) >= 0]
            if len(rich) and not signals:
                last = int(steps.trace[rich].min())
                signals = np.unique(steps.cell[rich[steps.trace[rich] == last]] // width).tolist()
                taken = events.trace <= last
                events, forecast = events.where(taken), forecast.where(taken)
                continue
            cells = steps.cell[steps.firsts]
            flat(self.wealth)[:, cells] = wealth[:, steps.lasts]
            flat(self.paid)[cells] = traces.times[steps.last_trace[steps.lasts]]
            self._extend_runs(steps, gain[_TIMED], traces.times)
            break
        return last, signals

    def _play(self, steps: _Steps, times: Array, terms: Terms) -> tuple[Array, Array, Array]:
        """By size and step, the logs of the gain and of the wealth after its first and last event.

        At each event, wealth = (wealth + income) * gain. This solves that without a loop.
        """
        firsts, segment, cells = steps.firsts, steps.segment, steps.cell[steps.firsts]
        paid, now = flat(self.paid)[cells], times[steps.last_trace[steps.lasts]]
        waited = np.minimum(np.maximum(now - np.where(paid > 0, paid, times[0] - 1), 1e-3), DAY)
        income = np.log(waited * terms.income[cells] / np.add.reduceat(steps.events, firsts))

        spoiled = terms.spoiled.take(steps.cell, axis=1)
        lost = terms.lost.take(steps.cell, axis=1)
        gain = steps.won + steps.events * lost
        # What is left at the step's end of the incomes of its first event and of the good ones.
        rest = -np.expm1((steps.events - 1) * lost) * (1 - spoiled) / spoiled
        added = np.log(np.exp(gain) + rest) + (income[segment] + STAKES)
        opening = flat(self.wealth)[:, cells]
        added[:, firsts] = np.logaddexp(added[:, firsts], opening + gain[:, firsts])
        # A steep fall between cells makes one's wealth nothing to the next.
        walk = np.cumsum(gain, axis=1) - segment * (steps.won.sum() + added.max() + 200)
        wealth = walk + np.logaddexp.accumulate(added - walk, axis=1)
        peak = np.empty_like(wealth)
        peak[:, 1:] = wealth[:, :-1]
        peak[:, firsts] = opening
        return gain, peak + steps.won + lost, wealth

    def _extend_runs(self, steps: _Steps, gain: Array, times: Array) -> None:
        """A run starts after the last lowest point of the cell's summed gains."""
        firsts, lasts, segment = steps.firsts, steps.lasts, steps.segment
        runs = flat(self.runs).take(steps.cell[firsts], axis=-1)
        walk = np.cumsum(gain, axis=1)
        opening = (walk - gain)[:, firsts] - runs[0]
        lowest = np.minimum.reduceat(walk, firsts, axis=1)
        goes_on = lowest > opening
        at_lowest = (walk == lowest[:, segment]) * np.arange(1, len(segment) + 1)
        starts = np.where(goes_on, firsts, np.maximum.reduceat(at_lowest, firsts, axis=1))
        sums = np.zeros((len(steps.sums), len(segment) + 1))
        np.cumsum(steps.sums, axis=1, out=sums[:, 1:])
        goes_on &= runs[0] > 0
        runs[0] = walk[:, lasts] - np.minimum(lowest, opening)
        runs[1] = np.where(goes_on, runs[1], times[steps.trace[np.minimum(starts, lasts)]])
        runs[2:] = runs[2:] * goes_on + sums[:, None, lasts + 1] - sums.take(starts, axis=1)
        flat(self.runs)[..., steps.cell[firsts]] = runs * (runs[0] > 1e-6)


def _cut(
    traces: Traces, events: Events, forecast: Forecast, terms: Terms, width: int
) -> _Steps | None:
    # An entry is one event in one of its slices.
    slots = traces.slots[terms.watched_slots[traces.slots].any(1)]
    cell = (slots.take(events.trace, axis=1) + events.signal * width).ravel()
    watched = np.flatnonzero(terms.income[cell] > 0)
    if not len(watched):
        return None
    cell = cell[watched]
    order = np.argsort(cell.astype(np.min_scalar_type(len(terms.income))), kind="stable")
    cell, event = cell[order], np.tile(np.arange(len(events.trace)), len(slots))[watched[order]]
    is_bad = (events.value > 0)[event]
    opens = np.ones(len(cell) + 1, bool)
    opens[1:-1] = cell[1:] != cell[:-1]
    bounds = np.flatnonzero(opens | np.append(is_bad, False))
    starts, edges = bounds[:-1], np.flatnonzero(opens[bounds])

    cell, is_bad, first = cell[starts], is_bad[starts], event[starts]
    bad = np.flatnonzero(is_bad)
    won = np.zeros((len(SIZES), len(starts)))
    won[:, bad] = terms.winnings(cell[bad], forecast.odds[first[bad]], forecast.doubt[first[bad]])
    weight = events.weight
    weights, squares, expected = (
        np.add.reduceat(values[event], starts)
        for values in (weight, weight * weight, weight * expit(forecast.odds))
    )
    return _Steps(
        cell,
        events.trace[first],
        events.trace[event[bounds[1:] - 1]],
        is_bad,
        np.diff(bounds),
        won,
        np.array([weights, squares, weight[first] * is_bad, expected]),
        edges[:-1],
        edges[1:] - 1,
        np.cumsum(opens[starts]) - 1,
    )
