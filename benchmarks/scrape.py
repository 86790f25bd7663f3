"""Time a scrape of many slices, and what the metrics cost each interaction.

    python benchmarks/scrape.py [--slices 1000]

Times are CPU times, and medians. It exits with 1 if a target is missed.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from exporters.metrics.metrics import Health, Metrics
from exporters.totals import SliceCap, by_slice
from sampler.interaction import Interaction, ModelCall
from scorers.score import Score, Scored

SCRAPE_MILLISECONDS = 200
OBSERVE_MICROSECONDS = 6
BATCH = 2000
TEXT_SCORERS = ["faithfulness", "tone", "format", "refusal", "pii", "agent"]
TEXT_SCORERS += ["answer_relevance", "context_relevance"]
FORMATS = {"text": "text/plain", "OpenMetrics": "application/openmetrics-text;version=1.0.0"}


def interaction(chance: random.Random, slices: int, sample_rate: float) -> Scored:
    """It has a value in each of seven dimensions, which have `slices` values in all."""
    sizes = [slices // 7 + (index < slices % 7) for index in range(7)]
    values = {f"dimension_{d}": f"/some/value/{chance.randrange(n)}" for d, n in enumerate(sizes)}
    seconds = chance.lognormvariate(0.7, 0.8)
    scores = {
        "latency": Score("pass", seconds),
        "cost": Score("pass", chance.random() / 100),
        "errors": Score("fail", 0.0) if chance.random() < 0.02 else Score("pass", 1.0),
    }
    for name in TEXT_SCORERS if chance.random() < sample_rate else ():
        value, weight = chance.random(), 1 / chance.uniform(0.1, 0.2)
        scores[name] = Score("fail" if value < 0.1 else "pass", value, weight=weight)
        if chance.random() < 0.1:
            scores[name] = Score("skipped", weight=weight)
    call = ModelCall(input_tokens=chance.randrange(4000), output_tokens=chance.randrange(400))
    trace_id = chance.randbytes(16).hex()
    return Scored(Interaction(trace_id, 0, slices=values, calls=[call], seconds=seconds), scores)


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def feed(metrics: Metrics, slices: int, sample_rate: float) -> float:
    """Return the microseconds that each interaction took."""
    chance, times = random.Random(0), []
    for _ in range(9):
        batch = [interaction(chance, slices, sample_rate) for _ in range(BATCH)]
        groups, totals = by_slice(batch, SliceCap(slices), 0)
        times.append(cpu_seconds(partial(metrics.observe, groups, totals)))
    return median(times) / BATCH * 1e6


class Parsed:
    """The same series, for prometheus-client to write."""

    def __init__(self, text: str) -> None:
        families = list(text_string_to_metric_families(text))
        self.collect = lambda: families


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slices", type=int, default=1000, help="at least 7")
    slices, missed = max(7, parser.parse_args().slices), False

    for count in (35, slices):
        unsampled, sampled = (feed(Metrics(), count, rate) for rate in (0, 1))
        missed |= unsampled > OBSERVE_MICROSECONDS
        print(
            f"observe, {count:,} slices: {unsampled:.1f} us an unsampled interaction "
            f"(target {OBSERVE_MICROSECONDS}), {sampled:.1f} us a sampled one"
        )

    metrics = Metrics()
    metrics.health = Health(scorers={name: name for name in TEXT_SCORERS})
    feed(metrics, slices, 1)
    for name, accept in FORMATS.items():
        body, _ = metrics.render(accept)
        series = sum(not line.startswith(b"#") for line in body.splitlines())
        took = median(cpu_seconds(partial(metrics.render, accept)) for _ in range(9)) * 1000
        missed |= took > SCRAPE_MILLISECONDS
        print(
            f"scrape, {slices:,} slices, {name}: {took:.0f} ms (target {SCRAPE_MILLISECONDS}), "
            f"{series:,} series, {len(body) / 1e6:.1f} MB"
        )
    parsed = Parsed(metrics.render("")[0].decode())
    took = median(cpu_seconds(partial(generate_latest, parsed)) for _ in range(3)) * 1000
    print(f"the same series as text, written by prometheus-client: {took:.0f} ms")
    return missed


if __name__ == "__main__":
    sys.exit(main())
