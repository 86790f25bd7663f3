"""CPU time of the redactor and of Presidio, side by side, on 5 KB texts.

python -m benchmarks.redaction_speed DATA_FOLDER [--at-least 100]
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

from sampler.redaction import RedactionSettings, Redactor
from training.redaction.splits import read

SIZE, TEXTS = 5000, 8
KINDS = {
    "support questions": "pii/clean_support.train",
    "JSON orders": "pii/clean_orders.train",
    "retrieved documents": "faithfulness/mtrag.train",
    "news": "faithfulness/ragtruth_summary.train",
    "agent traces": "pii/tau_traces.train",
    "forms full of PII": "pii/nemotron.dev",
}


def _texts(path: Path) -> list[str]:
    rows = (row.get("text") or "\n".join(row["context"]) for row in read(path))
    whole = "\n".join(dict.fromkeys(rows))
    return [whole[start : start + SIZE] for start in range(0, SIZE * TEXTS, SIZE)]


def _presidio() -> Callable[[str], object]:
    import tldextract
    from presidio_analyzer import AnalyzerEngine
    from presidio_anonymizer import AnonymizerEngine

    # Its email check would otherwise try to download a list of domains.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    analyzer, anonymizer = AnalyzerEngine(), AnonymizerEngine()
    return lambda text: anonymizer.anonymize(text, analyzer.analyze(text, language="en"))


def _milliseconds(redact: Callable[[str], object], texts: list[str]) -> float:
    started = time.process_time()
    for text in texts:
        redact(text)
    return (time.process_time() - started) / len(texts) * 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--at-least", type=float, default=100, help="times Presidio's speed")
    options = parser.parse_args()
    tools = (Redactor(RedactionSettings(), b"benchmark").redact, _presidio())
    kinds = {kind: _texts(options.data / f"{name}.jsonl.gz") for kind, name in KINDS.items()}
    # Each tool's best of three rounds, taken in turns so that both meet the same load.
    times = {}
    for kind, texts in kinds.items():
        rounds = [[_milliseconds(tool, texts) for tool in tools] for _ in range(3)]
        times[kind] = [min(column) for column in zip(*rounds, strict=True)]
    times["all"] = [sum(column) / len(kinds) for column in zip(*times.values(), strict=True)]
    print("| Text | sidescore, ms | Presidio, ms | Ratio |\n|---|--:|--:|--:|")
    for kind, (ours, theirs) in times.items():
        print(f"| {kind} | {ours:.2f} | {theirs:.0f} | {theirs / ours:.0f}x |")
    ours, theirs = times["all"]
    print(f"{SIZE / ours / 1000:.1f} MB per CPU-second")
    return 0 if theirs / ours >= options.at_least else 1


if __name__ == "__main__":
    sys.exit(main())
