"""Count false pages on healthy traffic with every scorer on, then pages for one real fault each.

    python benchmarks/drift_budget.py [--seeds 1 2 3] [--only small ...]

It exits with 1 if the default budget is overspent, or a fault is missed.
"""

import argparse
import sys
from statistics import median

from drift_traffic import DAY, START, App, Fault, simulate

from exporters.drift import Alert, DriftSettings, Watch
from exporters.drift.alert import duration

USUAL = {"model": 3, "route": 8, "tenant": 60}
SAMPLED = App(20_000, USUAL, sample_rates=(1, 0.3, 0.1))
HEALTHY = {
    "all-scorers": (App(10_000, USUAL), 30),
    "sampled": (SAMPLED, 30),
    "1000-slices": (App(20_000, {"model": 5, "route": 40, "tenant": 950}, (1, 0.3)), 30),
    "small": (App(500, {"model": 2, "route": 4, "tenant": 10}), 90),
    "restless": (App(10_000, USUAL, wobble=0.15), 30),
}
WHEN = 6.3
FAULTS = {
    "bad-answers": (
        SAMPLED,
        Fault(WHEN, {"route": 2}, {"faithfulness": 0.15, "answer_relevance": 0.15}),
    ),
    "retrieval-outage": (SAMPLED, Fault(WHEN, {"route": 1}, {"refusal": 0.3}, loses_context=0.6)),
    "provider-outage": (SAMPLED, Fault(WHEN, {"model": 1}, {"errors": 0.2}, slower=3)),
    "slower-route": (SAMPLED, Fault(WHEN, {"route": 3}, slower=1.6)),
    "dearer-tenant": (SAMPLED, Fault(WHEN, {"tenant": 7}, dearer=2)),
    "everywhere": (SAMPLED, Fault(WHEN, {}, {"faithfulness": 0.1})),
    "one-in-1000": (HEALTHY["1000-slices"][0], Fault(WHEN, {"tenant": 20}, {"faithfulness": 0.4})),
    "small-app": (HEALTHY["small"][0], Fault(WHEN, {"route": 0}, {"faithfulness": 0.25})),
}


def pages(app: App, days: int, seed: int, fault: Fault | None = None) -> list[Alert]:
    watch = Watch(DriftSettings())
    alerts = (alert for day in simulate(app, days, seed, fault) for alert in watch.replay(day))
    return [alert for alert in alerts if alert.page and alert.state == "firing"]


def healthy(name: str, seeds: list[int]) -> bool:
    app, days = HEALTHY[name]
    count = sum(len(pages(app, days, seed)) for seed in seeds)
    monthly = 30 * count / (days * len(seeds))
    print(f"{name}: {count} false pages in {days * len(seeds)} days, {monthly:.2f} per 30 days")
    return monthly <= DriftSettings().false_pages_per_month


def faulty(name: str, seeds: list[int]) -> bool:
    app, fault = FAULTS[name]
    culprit = {dimension: f"{dimension}-{value}" for dimension, value in fault.slice.items()}
    began, delays, count = START + fault.day * DAY, [], 0
    for seed in seeds:
        raised = [page for page in pages(app, 9, seed, fault) if page.time >= began]
        count += len(raised)
        delays += [page.time - began for page in raised if page.slice == culprit][:1]
    delay = f", median delay {duration(median(delays))}" if delays else ""
    print(f"{name}: named in {len(delays)} of {len(seeds)} runs, with {count} pages in all{delay}")
    return len(delays) == len(seeds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument(
        "--only", nargs="+", choices=[*HEALTHY, *FAULTS], default=[*HEALTHY, *FAULTS]
    )
    options = parser.parse_args()
    met = [(healthy if name in HEALTHY else faulty)(name, options.seeds) for name in options.only]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
