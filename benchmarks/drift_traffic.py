"""Simulated traffic for the drift benchmarks: healthy, but as untidy as a real app's.

Slices differ in difficulty, speed and price. Rates wobble from day to day and follow the clock.
Users talk for several turns and retry, tenants arrive, releases change nothing, the mix of routes
moves, and the sample rate changes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from exporters.drift.batch import FAILED, UNSCORED, Batch, Scores

DAY = 86_400
START = 1_767_225_600
RATES = {
    "faithfulness": 0.08,
    "answer_relevance": 0.05,
    "context_relevance": 0.1,
    "refusal": 0.03,
    "tone": 0.01,
    "format": 0.005,
    "pii": 0.002,
    "agent": 0.02,
}
SCORERS = [*RATES, "errors", "latency", "cost"]
NEED_CONTEXT = [SCORERS.index("faithfulness"), SCORERS.index("context_relevance")]
ERRORS, LATENCY, COST = range(len(RATES), len(SCORERS))


@dataclass(frozen=True)
class App:
    traces_per_day: int
    sizes: dict[str, int]
    """How many values each dimension has. It must have `route` and `tenant`."""
    sample_rates: tuple[float, ...] = (1,)
    """One of these holds for each quarter of a day."""
    wobble: float = 0.05
    """The daily standard deviation of each slice's log odds."""


@dataclass(frozen=True)
class Fault:
    day: float
    slice: dict[str, int] = field(default_factory=dict)
    spoils: dict[str, float] = field(default_factory=dict)
    """For each scorer, the rise in its failure rate."""
    loses_context: float = 0
    slower: float = 1
    dearer: float = 1


def simulate(app: App, days: int, seed: int, fault: Fault | None = None) -> Iterator[Batch]:
    """Yield a day at a time."""
    chance = np.random.default_rng(seed)
    sizes = app.sizes | {"language": 3}
    effects = {name: chance.normal(0, 0.35, (n, len(SCORERS))) for name, n in sizes.items()}
    effects["route"][:, [LATENCY, COST]] *= 3
    # The last route has no retrieval, and the last fifth of the tenants have yet to sign up.
    no_context = np.append(chance.uniform(0, 0.05, sizes["route"] - 1), 1)
    arrivals = np.where(
        np.arange(sizes["tenant"]) % 5 == 4, chance.uniform(0, days, sizes["tenant"]), 0
    )
    for day in range(days):
        times = np.sort(chance.uniform(0, DAY, chance.poisson(1.7 * app.traces_per_day)))
        times = times[
            chance.uniform(0, 1.7, len(times)) < 1 + 0.7 * np.sin(2 * np.pi * times / DAY)
        ]
        retry_times = chance.uniform(0, DAY - 900) + chance.uniform(0, 900, 60)
        times = np.sort(np.append(times, retry_times))
        count, busy = len(times), np.sin(2 * np.pi * times / DAY)
        shares = {name: 1 / np.arange(1, size + 1) for name, size in sizes.items()}
        shares["tenant"] *= arrivals <= day
        shares["route"] *= np.exp(
            np.random.default_rng([seed, day // 5]).normal(0, 0.5, sizes["route"])
        )
        labels = {name: chance.choice(len(s), count, p=s / s.sum()) for name, s in shares.items()}
        # A third of the traces go on with a recent session. Once a day, one user retries 60 times.
        origin = np.maximum(
            np.arange(count) - chance.integers(1, 20, count) * (chance.random(count) < 0.3), 0
        )
        retries = np.flatnonzero(np.isin(times, retry_times))
        origin[retries] = retries[0]
        labels = {name: values[origin] for name, values in labels.items()}

        odds = sum(
            (
                effects[name]
                + chance.normal(0, app.wobble, effects[name].shape) * (name in ("route", "tenant"))
            )[values]
            for name, values in labels.items()
        ) + np.outer(busy, [0.1] * len(RATES) + [0.3, 0.2, 0])
        rates = 1 / (1 + np.exp(-odds) * (1 / np.array([*RATES.values(), 0.005, 1e-9, 1e-9]) - 1))
        rates[retries, :2] = 1
        values = np.exp(odds + chance.normal(0, 0.5, odds.shape))
        lost = no_context[labels["route"]]
        if fault:
            hit = day * DAY + times >= fault.day * DAY
            for name, value in fault.slice.items():
                hit &= labels[name] == value
            for scorer, rise in fault.spoils.items():
                rates[hit, SCORERS.index(scorer)] += rise
            lost = lost + fault.loses_context * hit
            values[hit, LATENCY] *= fault.slower
            values[hit, COST] *= fault.dearer
        outcomes = (chance.random(rates.shape) < rates) * FAILED
        error = outcomes[:, ERRORS] == FAILED
        outcomes[np.ix_(chance.random(count) < lost, NEED_CONTEXT)] = UNSCORED
        outcomes[error, : len(RATES)] = UNSCORED

        # The busiest tenants are sampled a third as often as the rest.
        sample_rate = chance.choice(app.sample_rates, 4)[(times // (DAY / 4)).astype(int)]
        sample_rate = sample_rate / np.where((labels["tenant"] < 3) & (sample_rate < 1), 3, 1)
        sampled = chance.random(count) < sample_rate
        trace, scorer = np.nonzero(sampled[:, None] | (np.arange(len(SCORERS)) >= len(RATES)))
        names = {name: _names(name, values) for name, values in labels.items()}
        names["language"][~sampled] = None
        names["version"] = _names("version", (day + times / DAY + 0.4).astype(int) // 3)
        yield Batch(
            START + day * DAY + times,
            [""] * count,
            ((origin + 1 + (day << 32)) * 2 + sampled).tolist(),
            error,
            {name: column.tolist() for name, column in names.items()},
            Scores(
                trace,
                np.array(SCORERS, object)[scorer].tolist(),
                [""] * len(trace),
                outcomes[trace, scorer],
                np.where(scorer < len(RATES), 1 / sample_rate[trace], 1),
                values[trace, scorer].tolist(),
            ),
        )


def _names(dimension: str, values: np.ndarray) -> np.ndarray:
    return np.array([f"{dimension}-{value}" for value in range(values.max() + 1)], object)[values]
