"""Recall by set, type and language, on rows that were neither trained nor tuned on.

python -m benchmarks.redaction_recall DATA_FOLDER [--part tune] [--write FOLDER]

A value counts as found only if all of its letters and digits are masked, as any type.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from benchmarks.redaction_languages import SENTENCES, generated_rows
from sampler.redaction import RedactionSettings, Redactor
from training.redaction import splits

_REDACTOR = Redactor(RedactionSettings(), b"benchmark")


def _covered(spans: Iterable[dict]) -> set[int]:
    return {index for span in spans for index in range(span["start"], span["end"])}


def report(name: str, rows: list[splits.Row]) -> None:
    labelled, found = Counter(), Counter()
    ordinary = wrong = 0
    for row in rows:
        letters = {index for index, char in enumerate(row["text"]) if char.isalnum()}
        masked = _covered(span._asdict() for span in _REDACTOR.explain(row["text"])[1])
        for span in row["spans"]:
            labelled[span["type"]] += 1
            found[span["type"]] += _covered([span]) & letters <= masked
        free = letters - _covered(row["spans"] + row["ignore"])
        ordinary, wrong = ordinary + len(free), wrong + len(free & masked)
    recall = f"{found.total() / labelled.total():.1%} of {labelled.total()}" if labelled else ""
    types = ", ".join(f"{kind} {found[kind]}/{count}" for kind, count in sorted(labelled.items()))
    print(f"| {name} | {recall} | {wrong / ordinary:.2%} | {types} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["tune", "report"], default="report")
    parser.add_argument("--write", type=Path, help="also save each set's rows in this folder")
    options = parser.parse_args()
    sets = {name: splits.rows(options.data, name, options.part) for name in splits.SHARES}
    seed = int(options.part == "report")
    sets |= {f"generated.{key.value}": list(generated_rows(key, 800, seed)) for key in SENTENCES}
    print("| Set | Recall | Other text masked | By type |\n|---|--:|--:|---|")
    for name, rows in sets.items():
        if rows:
            report(name, rows)
        if rows and options.write:
            lines = (json.dumps(row) + "\n" for row in rows)
            options.write.mkdir(parents=True, exist_ok=True)
            (options.write / f"{name}.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
