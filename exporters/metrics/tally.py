"""Live traffic since the process began, summed by slice."""

import math
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from exporters.metrics.health import OUTCOMES
from exporters.totals import ALL, OTHER, Slice, Totals
from scorers.score import Scored

SECONDS = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256, math.inf)
"""The upper bounds of the histograms' buckets."""

# The columns of `scores`: each outcome's weight, then weight times value, then unweighted verdicts.
PASS, FAIL, SKIPPED, ERROR, VALUE, VERDICTS = range(6)
# The columns of `usage`.
INTERACTIONS, INPUT, CACHED, OUTPUT = range(4)

_UNKNOWN = -1
_RECENT_SECONDS = 3600
_FEWEST_VERDICTS = 10
_Z = 1.96

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


class Exemplar(NamedTuple):
    trace_id: str
    value: float
    time: float


class Tally:
    """The arrays have a row for each slice, the first of which is all traffic."""

    def __init__(self) -> None:
        self.slices: dict[Slice, int] = {ALL: 0}
        self.scorers: dict[str, int] = {}
        self.scores: Array = np.zeros((1, 0, 6))
        """By slice, scorer and column."""
        self.usage: Array = np.zeros((1, 4))
        self.latency: Array = np.zeros((1, len(SECONDS) + 1))
        """The count in each bucket, then the sum."""
        self.first_chunk: Array = np.zeros((1, len(SECONDS) + 1))
        """Likewise, only for all traffic."""
        self.failures: dict[Slice, dict[str, Exemplar]] = {}
        """The latest, by slice and scorer."""
        self.latencies: dict[int, Exemplar] = {}
        """The latest in each bucket."""
        self._recent = self.scores.copy()
        self._faded = 0.0

    def admit(self, slices: Iterable[Slice], scorers: Iterable[str]) -> None:
        """Start these at zero, if they are new."""
        for slice_ in slices:
            self.slices.setdefault(slice_, len(self.slices))
        for scorer in scorers:
            self.scorers.setdefault(scorer, len(self.scorers))
        rows = 0, len(self.slices) - self.scores.shape[0]
        columns = 0, len(self.scorers) - self.scores.shape[1]
        if rows[1] or columns[1]:
            self.scores = np.pad(self.scores, (rows, columns, (0, 0)))
            self._recent = np.pad(self._recent, (rows, columns, (0, 0)))
            self.usage = np.pad(self.usage, (rows, (0, 0)))
            self.latency = np.pad(self.latency, (rows, (0, 0)))

    def add(
        self, groups: Mapping[Slice, Sequence[Scored]], totals: Mapping[Slice, Totals], now: float
    ) -> None:
        if groups:
            self.add_scores(groups, totals, now)
            self._add_usage(groups, now)

    def add_scores(
        self, groups: Mapping[Slice, Sequence[Scored]], totals: Mapping[Slice, Totals], now: float
    ) -> None:
        if groups:
            self.admit(groups, (scorer for scorer, _, _ in totals[ALL]))
            self._add_totals(totals, now)
            self._note_failures(groups, totals[ALL], now)

    def forget(self, slices: Sequence[Slice]) -> None:
        for slice_ in slices:
            self.slices.pop(slice_, None)
            self.failures.pop(slice_, None)
        kept = list(self.slices.values())
        self.slices = {slice_: row for row, slice_ in enumerate(self.slices)}
        self.scores, self._recent = self.scores[kept], self._recent[kept]
        self.usage, self.latency = self.usage[kept], self.latency[kept]

    def snapshot(self, now: float) -> Self:
        """A copy to read while more is added."""
        self._fade(now)
        taken = copy(self)
        vars(taken).update({name: copy(value) for name, value in vars(self).items()})
        taken.failures = {slice_: dict(each) for slice_, each in self.failures.items()}
        return taken

    def worst_slices(self) -> dict[str, tuple[Slice, float]]:
        """Each scorer's worst slice of about the last hour, with its failure rate.

        Slices are ranked by the low end of their Wilson interval, so that a tiny one does not win
        by luck. One that holds all of the traffic says nothing, and is left out.
        """
        passed, failed, n = (self._recent[:, :, column] for column in (PASS, FAIL, VERDICTS))
        ranked = (n >= _FEWEST_VERDICTS) & (n < n[0] * 0.999) & (failed > 0)
        with np.errstate(all="ignore"):
            rate = failed / (passed + failed)
            spread = _Z * np.sqrt(rate * (1 - rate) / n + _Z**2 / (4 * n**2))
            low = np.where(ranked, (rate + _Z**2 / (2 * n) - spread) / (1 + _Z**2 / n), -1)
        slices = list(self.slices)
        return {
            scorer: (slices[row], float(rate[row, column]))
            for (scorer, column), row in zip(self.scorers.items(), low.argmax(axis=0), strict=True)
            if ranked[row, column]
        }

    def _fade(self, now: float) -> None:
        self._recent *= math.exp(-max(0, now - self._faded) / _RECENT_SECONDS)
        self._faded = now

    def _add_totals(self, totals: Mapping[Slice, Totals], now: float) -> None:
        cells = {v: self.scorers[v[0]] * len(OUTCOMES) + OUTCOMES.index(v[2]) for v in totals[ALL]}
        width = len(self.scorers) * len(OUTCOMES)
        where = np.fromiter(map(cells.__getitem__, chain.from_iterable(totals.values())), np.intp)
        where += np.repeat(np.arange(len(totals)) * width, [*map(len, totals.values())])
        triples = chain.from_iterable(map(dict.values, totals.values()))
        sums = np.fromiter(chain.from_iterable(triples), float)
        shape = len(totals), len(self.scorers), len(OUTCOMES)
        count, weight, value = (
            np.bincount(where, column, math.prod(shape)).reshape(shape)
            for column in sums.reshape(-1, 3).T
        )
        judged = [each[:, :, PASS] + each[:, :, FAIL] for each in (value, count)]
        added, rows = np.dstack([weight, *judged]), [self.slices[slice_] for slice_ in totals]
        self._fade(now)
        self.scores[rows] += added
        self._recent[rows] += added

    def _add_usage(self, groups: Mapping[Slice, Sequence[Scored]], now: float) -> None:
        """Each interaction is read once, and numpy adds it to each of its slices."""
        batch = groups[ALL]
        *usage, seconds, waits = np.fromiter(_measures(batch), float).reshape(len(batch), -1).T
        position = dict(zip(map(id, batch), range(len(batch)), strict=True))
        everyone = map(id, chain.from_iterable(groups.values()))
        members = np.fromiter(map(position.__getitem__, everyone), np.intp)
        rows = np.repeat([self.slices[key] for key in groups], [*map(len, groups.values())])
        for column, amounts in enumerate(usage):
            self.usage[:, column] += np.bincount(rows, amounts[members], len(self.slices))
        buckets = _buckets(seconds)
        _count(self.latency, rows, buckets[members], seconds[members])
        _count(self.first_chunk, np.zeros(len(batch), np.intp), _buckets(waits), waits)

        for bucket, last in dict(zip(buckets.tolist(), range(len(batch)), strict=True)).items():
            if bucket != _UNKNOWN:
                trace_id = batch[last].interaction.trace_id
                self.latencies[bucket] = Exemplar(trace_id, float(seconds[last]), now)

    def _note_failures(
        self, groups: Mapping[Slice, Sequence[Scored]], overall: Totals, now: float
    ) -> None:
        for scorer in {scorer for scorer, _, outcome in overall if outcome == "fail"}:
            latest: dict[Slice, Exemplar] = {}
            for scored in groups[ALL]:
                if (score := scored.scores.get(scorer)) and score.outcome == "fail":
                    latest[ALL] = exemplar = Exemplar(
                        scored.interaction.trace_id, score.weight, now
                    )
                    for slice_ in scored.interaction.slices.items():
                        latest[slice_ if slice_ in groups else (slice_[0], OTHER)] = exemplar
            for slice_, exemplar in latest.items():
                self.failures.setdefault(slice_, {})[scorer] = exemplar


def _measures(batch: Sequence[Scored]) -> list[float]:
    """For each interaction, the columns of `usage`, its seconds and its wait for a first chunk."""
    measures: list[float] = []
    for scored in batch:
        interaction = scored.interaction
        tokens_in = cached = tokens_out = 0
        for call in interaction.calls:
            tokens_in += call.input_tokens or 0
            cached += call.cached_input_tokens or 0
            tokens_out += call.output_tokens or 0
        seconds = _UNKNOWN if interaction.seconds is None else interaction.seconds
        wait = interaction.first_chunk_seconds
        measures += 1, tokens_in, cached, tokens_out, seconds, _UNKNOWN if wait is None else wait
    return measures


def _buckets(seconds: Array) -> Indices:
    possible = (seconds >= 0) & (seconds < math.inf)
    return np.where(possible, np.searchsorted(SECONDS, seconds), _UNKNOWN)


def _count(histograms: Array, rows: Indices, buckets: Indices, seconds: Array) -> None:
    known = buckets != _UNKNOWN
    cells = rows[known] * histograms.shape[1] + buckets[known]
    histograms += np.bincount(cells, minlength=histograms.size).reshape(histograms.shape)
    histograms[:, -1] += np.bincount(rows[known], seconds[known], len(histograms))
