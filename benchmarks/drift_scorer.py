"""Measure how much later a drop is seen through the faithfulness scorer's own mistakes.

    python benchmarks/drift_scorer.py DATA

DATA holds faithfulness/*.jsonl.gz. Each set's held-out answers are scored once, then drawn at
random as an app's traffic. After a week, the unfaithful share of one route goes from 5% to 15%.
"""

import argparse
from pathlib import Path
from statistics import median

import numpy as np
from drift_traffic import DAY, START

from exporters.drift import DriftSettings, Watch
from exporters.drift.batch import FAILED, OUTCOMES, PASSED, Batch, Scores
from scorers.panel import Panel
from scorers.settings import ScorersSettings
from training.scorers.data import new_redactor, read_sets

PER_DAY, ROUTES = 20_000, np.array(["a", "b", "c", "d"], object)
BEFORE, AFTER = 0.05, 0.15
HEALTHY_DAYS, FAULTY_DAYS = 7, 7


def delay(good: np.ndarray, bad: np.ndarray, seed: int) -> float:
    """How many of the route's answers come before it is named, given each kind's outcomes."""
    chance, watch, answers = np.random.default_rng(seed), Watch(DriftSettings()), 0
    for day in range(HEALTHY_DAYS + FAULTY_DAYS):
        times = START + DAY * (day + np.sort(chance.random(PER_DAY)))
        routes = chance.choice(ROUTES, PER_DAY)
        hit = (routes == "a") & (day >= HEALTHY_DAYS)
        unfaithful = chance.random(PER_DAY) < np.where(hit, AFTER, BEFORE)
        outcomes = np.where(unfaithful, chance.choice(bad, PER_DAY), chance.choice(good, PER_DAY))
        blank, ones = [""] * PER_DAY, np.ones(PER_DAY)
        scores = Scores(np.arange(PER_DAY), ["faithfulness"] * PER_DAY, blank, outcomes, ones, ones)
        batch = Batch(times, blank, [0] * PER_DAY, ones == 0, {"route": routes.tolist()}, scores)
        for alert in watch.replay(batch):
            is_drop = (alert.kind, alert.state) == ("score_drop", "firing")
            if is_drop and alert.slice == {"route": "a"} and day >= HEALTHY_DAYS:
                return answers + int((times[hit] <= alert.time).sum())
        answers += int(hit.sum())
    return np.inf


def tell(name: str, good: np.ndarray, bad: np.ndarray, seeds: int) -> None:
    delays = [delay(good, bad, seed) for seed in range(seeds)]
    false, caught = (good == FAILED).mean(), (bad == FAILED).mean()
    before, after = (false + share * (caught - false) for share in (BEFORE, AFTER))
    print(
        f"{name}: failures go from {before:.1%} to {after:.1%}; named in "
        f"{np.isfinite(delays).sum()} of {seeds} runs; median {median(delays):,.0f} answers",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=9)
    options = parser.parse_args()
    panel, redactor = Panel(ScorersSettings()), new_redactor()
    tell("the labels themselves", np.array([PASSED]), np.array([FAILED]), options.seeds)
    for name, rows in read_sets(options.data / "faithfulness").items():
        rows = [row for row in rows if row.held_out]
        scores = (panel.score(row.interaction(redactor))["faithfulness"] for row in rows)
        outcomes = np.array([OUTCOMES[score.outcome] for score in scores])
        faithful = np.array([row.label == 1 for row in rows])
        tell(name, outcomes[faithful], outcomes[~faithful], options.seeds)


if __name__ == "__main__":
    main()
