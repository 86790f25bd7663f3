"""Failures found per judge call, and the judged rate's coverage, beside uniform sampling.

python -m benchmarks.judge_spending DATA_FOLDER [--days 200] [--rows held-out]

People's labels stand in for the judge. A day's traffic is drawn from one labelled set so that 8%
of it fails, and each week starts with nothing learned. Exits with 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from exporters.drift.alert import DAY, Rate
from exporters.judging.chooser import STRATA, Chooser, stratum_of
from exporters.judging.estimate import Sums, correction, estimate, forecast
from scorers.faithfulness.scorer import FaithfulnessSettings
from scorers.score import Score
from scorers.text.reading import Reading
from training.scorers.data import Row, new_redactor, read_sets

FAILURE_RATE, TRACES, BUDGET, BATCHES = 0.08, 20_000, 1000, 48
SLICE_SHARE, SLICE_RATE = 0.1, 0.2
"""One small slice is much worse than the rest, so forecasts from all traffic are wrong for it."""
MOST_ROWS = 1500
LEAST_LIFT, LEAST_COVERAGE = 2, 0.93
SCORES = Score("pass", 1.0), Score("fail", 0.0)


def strata_by_label(rows: list[Row]) -> list[np.ndarray]:
    """The strata of the good rows, and of the bad."""
    scorer, redactor = FaithfulnessSettings().build(""), new_redactor()
    rows = rows[:: len(rows) // MOST_ROWS + 1]
    strata = np.array([stratum_of(scorer.score(Reading(r.interaction(redactor)))) for r in rows])
    failed = np.array([not row.label for row in rows])
    return [strata[~failed], strata[failed]]


def days(pools: list[np.ndarray], count: int, random: np.random.Generator) -> Iterator[list[float]]:
    for day in range(count):
        if day % 7 == 0:
            chooser = Chooser()
        yield one_day(chooser, day, pools, random)


def one_day(
    chooser: Chooser, day: int, pools: list[np.ndarray], random: np.random.Generator
) -> list[float]:
    calls = found = 0
    overall = sliced = Sums()
    size = TRACES // BATCHES
    usual = (FAILURE_RATE - SLICE_SHARE * SLICE_RATE) / (1 - SLICE_SHARE)
    for now in (day + np.arange(BATCHES) / BATCHES) * DAY:
        inside = random.random(size) < SLICE_SHARE
        failed = random.random(size) < np.where(inside, SLICE_RATE, usual)
        strata = np.where(failed, *(random.choice(pool, size) for pool in reversed(pools)))
        odds = chooser.paced(strata, BUDGET - calls, now)
        counts = [np.bincount(each, minlength=len(STRATA)) for each in (strata, strata[inside])]
        for each, count, count_inside in zip(odds, *counts, strict=True):
            if each.probability:
                expected = forecast(1, each)
                overall, sliced = overall.plus(expected, count), sliced.plus(expected, count_inside)
        chosen = random.random(size) < np.array([each.probability for each in odds])[strata]
        for place in np.flatnonzero(chosen):
            stratum, score = strata[place], SCORES[int(failed[place])]
            chooser.learn(stratum, score)
            added = correction(1, odds[stratum], score)
            overall, sliced = overall.plus(added), sliced.plus(added) if inside[place] else sliced
        calls, found = calls + chosen.sum(), found + failed[chosen].sum()
    ours, small = estimate(overall), estimate(sliced)
    uniform = Rate.of(random.binomial(calls, FAILURE_RATE) / calls, calls)
    return [
        calls,
        found / calls / FAILURE_RATE,
        ours.rate,
        (ours.high - ours.low) / (uniform.high - uniform.low),
        ours.low <= FAILURE_RATE <= ours.high,
        small.low <= SLICE_RATE <= small.high,
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--days", type=int, default=200)
    parser.add_argument("--rows", choices=["held-out", "training"], default="held-out")
    arguments = parser.parse_args()
    random, results = np.random.default_rng(0), {}
    for name, rows in read_sets(arguments.data / "faithfulness").items():
        pools = strata_by_label([r for r in rows if r.held_out == (arguments.rows == "held-out")])
        results[name] = np.mean(list(days(pools, arguments.days, random)), axis=0)
    results["mean"] = np.mean(list(results.values()), axis=0)
    print("| Set | Calls | Failures a call | Estimate | Width | Coverage | In the slice |")
    print("|---|---|---|---|---|---|---|")
    for name, row in results.items():
        cells = "{:.0f} | {:.2f}x | {:.2%} | {:.2f}x | {:.1%} | {:.1%}".format(*row)
        print(f"| {name} | {cells} |")
    _, lift, _, _, *coverage = results["mean"]
    return int(lift < LEAST_LIFT or min(coverage) < LEAST_COVERAGE)


if __name__ == "__main__":
    sys.exit(main())
