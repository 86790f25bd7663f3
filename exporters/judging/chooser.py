"""Whom to judge: each with a known probability that rises with the local scorer's suspicion.

Traces fall into strata by their local score, and each stratum's failure rate is learned from the
judge. A probability in proportion to that rate finds the most failures that can be had with no
wider an interval than uniform sampling gives. It rests only on the past, so it biases nothing.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from scorers.score import Score

_EDGES = (0.15, 0.3, 0.5, 0.65, 0.8, 0.9)
STRATA = ("highest", "very high", "high", "medium", "low", "very low", "lowest", "unknown")
UNKNOWN = len(STRATA) - 1
"""The local scorer had to skip it."""

_GUESSES = np.array([0.5, 0.3, 0.16, 0.08, 0.04, 0.02, 0.01, 0.1])
_GUESS_VERDICTS = 15
_MEMORY = 0.998
"""Of a stratum's counts, at each verdict."""
_LEAST_SHARE = 0.25
"""Of the mean probability, so that what the local scorer is blind to is still found."""
_DEMAND_SECONDS = 6 * 3600
_LEAST_SECONDS_LEFT = 1800
"""So that some budget is left for the day's last minutes."""
_BURST_SHARE, _LEAST_BURST = 0.2, 20
"""Less than a busy app spends in six hours, so that it gets no burst each day."""
_LEAST_SUPPLY = 1 / 16
"""A flood in the first minutes may be all that comes, and should still give a usable estimate."""
_DAY = 86_400


def stratum_of(local: Score | None) -> int:
    if local is None or not local.judged:
        return UNKNOWN
    value = float(local.outcome == "pass") if local.value is None else local.value
    # A rule can fail an answer whose value is high.
    return bisect_right(_EDGES, min(value, 0.49) if local.outcome == "fail" else value)


class Odds(NamedTuple):
    """What is expected of a trace, before it is known whether it will be judged."""

    probability: float
    """That it is sent to the judge."""
    verdict: float
    """That it would get a pass or a fail."""
    failure: float
    """That it would get a fail."""


def _zeros() -> list[float]:
    return [0.0] * len(STRATA)


class Chooser(Struct):
    """Each list is by stratum."""

    results: list[float] = field(default_factory=_zeros)
    skips: list[float] = field(default_factory=_zeros)
    verdicts: list[float] = field(default_factory=_zeros)
    failures: list[float] = field(default_factory=_zeros)
    demand: list[float] = field(default_factory=_zeros)
    """Arrivals. These, `spent` and `seconds` fade over about six hours."""
    spent: float = 0
    seconds: float = 0
    seen: float | None = None

    def paced(self, strata: Sequence[int], affordable: float, now: float) -> list[Odds]:
        """The odds for a batch, if so many verdicts are to last for the rest of the day.

        While little has been spent lately a batch may take more, so that a new or quiet app has
        everything judged.
        """
        arrivals = self._arrive(strata, now)
        # A skip is nearly always free.
        paid = np.maximum(1 - np.array(self.skips) / (np.array(self.results) + 2), 0.1)
        pace = affordable / max(_DAY - now % _DAY, _LEAST_SECONDS_LEFT)
        supply = max(pace * self.seconds, affordable * _LEAST_SUPPLY)
        steady = self._odds((self.demand * paid).tolist(), supply)
        credit = min(affordable, max(affordable * _BURST_SHARE, _LEAST_BURST) - self.spent)
        odds = list(map(max, steady, self._odds((arrivals * paid).tolist(), credit)))
        self.spent += float(np.dot(arrivals * paid, [each.probability for each in odds]))
        return odds

    def at_rate(self, strata: Sequence[int], rate: float, now: float) -> list[Odds]:
        self._arrive(strata, now)
        return self._odds(self.demand, rate * sum(self.demand))

    def learn(self, stratum: int, score: Score) -> None:
        counted = (
            (self.results, True),
            (self.skips, score.outcome == "skipped"),
            (self.verdicts, score.judged),
            (self.failures, score.outcome == "fail"),
        )
        for counts, happened in counted:
            counts[stratum] = counts[stratum] * _MEMORY + happened

    def _arrive(self, strata: Sequence[int], now: float) -> NDArray[np.intp]:
        fade = math.exp(-max(now - (now if self.seen is None else self.seen), 0) / _DEMAND_SECONDS)
        arrivals = np.bincount(strata, minlength=len(STRATA))
        self.demand = (np.array(self.demand) * fade + arrivals).tolist()
        self.seconds = self.seconds * fade + _DEMAND_SECONDS * (1 - fade)
        self.spent, self.seen = self.spent * fade, now
        return arrivals

    def _odds(self, demand: list[float], supply: float) -> list[Odds]:
        rates = self._failure_rates()
        usual = float(np.dot(demand, rates)) / max(sum(demand), 1e-9)
        lifts = [max(rate, _LEAST_SHARE * usual) for rate in rates]
        lifts[UNKNOWN] = max(lifts[UNKNOWN], usual)
        answered = ((np.array(self.verdicts) + 2) / (np.array(self.results) + 2)).tolist()
        columns = zip(_share_out(supply, demand, lifts), answered, rates, strict=True)
        return [Odds(chance, verdict, verdict * rate) for chance, verdict, rate in columns]

    def _failure_rates(self) -> list[float]:
        """The first guesses, scaled to what was found in all, give way to each stratum's own."""
        verdicts, failures = np.array(self.verdicts), np.array(self.failures)
        guesses = np.minimum(_GUESSES * (failures.sum() + 2) / (verdicts @ _GUESSES + 2), 0.9)
        counts = verdicts + _GUESS_VERDICTS
        rates = ((failures + _GUESS_VERDICTS * guesses) / counts).tolist()
        return [*_falling(rates[:UNKNOWN], counts[:UNKNOWN].tolist()), rates[UNKNOWN]]


def _falling(rates: list[float], counts: list[float]) -> list[float]:
    """Pool neighbours wherever less suspicion shows more failures."""
    pools: list[tuple[float, float, int]] = []
    for rate, count in zip(rates, counts, strict=True):
        total, width = rate * count, 1
        while pools and pools[-1][0] / pools[-1][1] < total / count:
            earlier = pools.pop()
            total, count, width = total + earlier[0], count + earlier[1], width + earlier[2]
        pools.append((total, count, width))
    return [total / count for total, count, width in pools for _ in range(width)]


def _share_out(supply: float, demand: list[float], lifts: list[float]) -> list[float]:
    """Probabilities in proportion to the lifts, with what is over 1 handed on to the rest."""
    chances, scale = [0.0] * len(lifts), math.inf
    if supply <= 0:
        return chances
    order = sorted(range(len(lifts)), key=lambda stratum: -lifts[stratum])
    for place, stratum in enumerate(order):
        wanted = sum(demand[each] * lifts[each] for each in order[place:])
        scale = supply / wanted if wanted else scale
        share = scale * lifts[stratum]
        chances[stratum] = 1.0 if share > 1 - 1e-9 else max(share, 0.0)
        supply -= chances[stratum] * demand[stratum]
    return chances
