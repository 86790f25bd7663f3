"""Time the drift watch: live, at rest, and replaying a file through the command.

    python benchmarks/drift_speed.py

Times are CPU times. It exits with 1 if a target is missed.
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from exporters.drift import DriftSettings, Watch
from sampler.interaction import Interaction
from scorers.score import Score, Scored

REPLAY_PER_SECOND = 100_000
START, DAY = 1_767_225_600, 86_400
TEXT_SCORERS = ["faithfulness", "answer_relevance", "context_relevance", "refusal"]
TEXT_SCORERS += ["tone", "format", "pii", "agent"]
SIZES = {"service": 1, "environment": 1, "version": 1, "model": 3, "route": 8}


def slices(chance: random.Random, tenants: int) -> dict[str, str]:
    sizes = SIZES | {"tenant": tenants}
    return {name: f"{name}-{int(size * chance.random() ** 2)}" for name, size in sizes.items()}


def scored(chance: random.Random, tenants: int, sample_rate: float) -> Scored:
    def verdict(rate: float) -> Score:
        return Score("fail" if chance.random() < rate else "pass")

    scores = {name: Score("pass", chance.lognormvariate(0, 0.5)) for name in ("latency", "cost")}
    scores["errors"] = verdict(0.01)
    labels = slices(chance, tenants)
    if chance.random() < sample_rate:
        scores |= {name: verdict(0.04) for name in TEXT_SCORERS}
        labels["language"] = "en"
    name = f"{chance.getrandbits(128):032x}"
    return Scored(Interaction(name, 0, slices=labels, session_id=name), scores)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def live(tenants: int) -> None:
    chance, watch, now = random.Random(0), Watch(DriftSettings()), float(START)

    def observe(size: int, sample_rate: float, calls: int) -> float:
        nonlocal now
        spent = []
        for _ in range(calls):
            now += 1
            batch = [scored(chance, tenants, sample_rate) for _ in range(size)]
            spent.append(seconds(watch.observe, batch, now))
        return mean(spent)

    observe(1000, 1, 100)
    print(f"With {tenants} tenants:")
    for sample_rate in (0, 0.1, 1):
        each = observe(1000, sample_rate, 60) * 1000
        print(f"  batches of 1,000 with {sample_rate:.0%} sampled: {each:.1f} µs a trace")
    print(f"  a batch of 3, all sampled: {observe(3, 1, 1000) * 1000:.2f} ms")
    print(f"  an empty batch: {observe(0, 0, 600) * 1e6:.1f} µs")
    print(f"  a report: {seconds(watch.report, now) * 1000:.0f} ms")
    saving = seconds(watch.snapshot) * 1000
    print(f"  a snapshot: {saving:.0f} ms, {len(watch.snapshot()) >> 10} KiB")


def replay(days: int = 40, per_day: int = 20_000) -> bool:
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        with path.open("w") as file:
            file.write("time,scorer,passed,weight,session_id,model,route,tenant,version\n")
            for row in range(days * per_day):
                moment = datetime.fromtimestamp(START + row * DAY / per_day, UTC).isoformat()
                own = slices(chance, 60)
                file.write(
                    f"{moment},faithfulness,{chance.random() > 0.08},1,s{row},"
                    f"{own['model']},{own['route']},{own['tenant']},{own['version']}\n"
                )
        command = [sys.executable, "-m", "sidescore", "drift", "replay", str(path)]
        command += ["--slices", "model,route,tenant,version"]
        subprocess.run(command, check=True, capture_output=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    rate = days * per_day / (usage.ru_utime + usage.ru_stime)
    print(f"Replay of {days * per_day:,} CSV rows, start-up included: {rate:,.0f} a CPU-second")
    return rate >= REPLAY_PER_SECOND


if __name__ == "__main__":
    live(60)
    live(1000)
    sys.exit(0 if replay() else 1)
