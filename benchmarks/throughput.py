"""Traces per CPU-second through each way in: `python -m benchmarks.throughput [--kafka]`.

The load is seeded RAG traces of about 4 KB, in requests of 512 spans. CPU time is the sidecar's
whole process, from the first request until nothing is pending. The floor, measured in the same
run, is parsing the same requests and reading each attribute.
"""

import argparse
import random
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import grpc
import psutil
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from sidescore.demo.bot import ROUTES
from tests.harness.process import Sidecar, sidescore
from tests.harness.traffic import chat, new_id, request, retrieval, span
from tests.services.broker import Broker

Deliver = Callable[[list[bytes]], object]

_ITEMS = ["tent", "kayak", "stove", "canoe", "lantern", "helmet", "paddle", "compass", "cooler"]
_TOPICS = [topic for topics in ROUTES.values() for topic in topics]
_WARM_UP = 200


def spans(traces: int, pick: random.Random) -> Iterator[object]:
    for number in range(traces):
        facts = [
            (pick.choice(_TOPICS), {"item": pick.choice(_ITEMS), "n": pick.randint(2, 99)})
            for _ in range(27)
        ]
        sentences = [topic.document.format(**values) for topic, values in facts]
        documents = [" ".join(sentences[start : start + 9]) for start in (0, 9, 18)]
        answer = " ".join(topic.answer.format(**values) for topic, values in facts[::6])
        question = facts[0][0].question.format(**facts[0][1])
        question += f" I am Dana Whitfield, dana{number}@example.com." * (number % 5 == 0)
        ids = {"session.id": f"s-{number}", "user.id": f"u-{number % 997}"}
        root = span(new_id(), ids | {"http.route": pick.choice(list(ROUTES))})
        tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "stock"}
        tool["gen_ai.tool.call.result"] = f'{{"in_stock": {number % 40}}}'
        call = chat(question, answer, system="You are a support assistant. Answer briefly.")
        yield from (
            span(root.trace_id, each, parent=root) for each in (retrieval(*documents), tool, call)
        )
        yield root


def requests(traces: int, seed: int) -> list[bytes]:
    every = list(spans(traces, random.Random(seed)))
    return [request(every[start : start + 512]) for start in range(0, len(every), 512)]


def floor_seconds(bodies: list[bytes]) -> float:
    started = time.process_time()
    for body in bodies:
        for each in (
            ExportTraceServiceRequest.FromString(body).resource_spans[0].scope_spans[0].spans
        ):
            {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in each.attributes}
    return time.process_time() - started


def way_in(name: str, folder: Path, rate: float, stack: ExitStack) -> tuple[Sidecar, Deliver]:
    config = {"sampling": {"rate": rate}, "assembly": {}}
    if name == "kafka":
        broker = Broker(folder).start()
        stack.callback(broker.stop)
        broker.create("otlp_spans")
        config["kafka"] = {"brokers": [broker.address]}
    sidecar = Sidecar(folder / "sidecar", config).start()
    stack.callback(sidecar.kill)
    if name == "kafka":
        return sidecar, lambda bodies: broker.produce("otlp_spans", bodies)
    if name == "http":
        return sidecar, lambda bodies: [sidecar.post(body).raise_for_status() for body in bodies]
    channel = stack.enter_context(
        grpc.insecure_channel(sidecar.grpc, [("grpc.enable_http_proxy", 0)])
    )
    export = channel.unary_unary("/opentelemetry.proto.collector.trace.v1.TraceService/Export")
    return sidecar, lambda bodies: [export(body) for body in bodies]


def served(name: str, rate: float, bodies: list[bytes], traces: int) -> tuple[float, int]:
    """CPU seconds, and resident MiB at the end."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        sidecar, deliver = way_in(name, Path(folder), rate, stack)
        process = psutil.Process(sidecar.process.pid)

        def cpu_seconds_at(interactions: int) -> float:
            for _ in range(600):
                if sidecar.status()["interactions"] >= interactions:
                    return sum(process.cpu_times()[:2])
                time.sleep(1)
            raise TimeoutError

        deliver(requests(_WARM_UP, seed=1))
        before = cpu_seconds_at(_WARM_UP)
        deliver(bodies)
        return cpu_seconds_at(_WARM_UP + traces) - before, process.memory_info().rss >> 20


def from_files(command: str, bodies: list[bytes]) -> float:
    """CPU seconds, start-up included."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "traces.pb").write_bytes(b"".join(bodies))
        flags = ["--data-dir", f"{folder}/data"] * (command == "ingest")
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        sidescore(command, *flags, f"{folder}/traces.pb")
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=int, default=10_000)
    parser.add_argument("--kafka", action="store_true", help="needs `make test-services` once")
    options = parser.parse_args()
    traces, bodies = options.traces, requests(options.traces, seed=0)
    print(f"{traces:,} traces of {sum(map(len, bodies)) // traces:,} bytes")
    print(f"floor: {traces / min(floor_seconds(bodies) for _ in range(3)):,.0f} per CPU-second")
    for rate in (0.1, 1):
        for name in ["http", "grpc", "kafka"][: 2 + options.kafka]:
            seconds, memory = served(name, rate, bodies, traces)
            print(f"{name}, rate {rate}: {traces / seconds:,.0f} per CPU-second, {memory} MiB")
    for command in ("score", "ingest"):
        print(f"{command}: {traces / from_files(command, bodies):,.0f} per CPU-second")


if __name__ == "__main__":
    main()
