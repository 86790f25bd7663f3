"""The local scorers on the rows that training holds out, through redaction.

python -m benchmarks.scorers_accuracy DATA [--export FOLDER]
"""

import argparse
import gc
import gzip
import json
import time
from pathlib import Path

import numpy as np

from scorers.score import Score
from scorers.scorer import TextScorer
from scorers.settings import ScorersSettings
from scorers.text.reading import Reading
from training.scorers.data import Row, new_redactor, read_sets

_COLUMNS = "| Set | Rows | AUROC | Good failed | Bad failed | Good marked hard | Skipped | ms |"


def auroc(good: np.ndarray, bad: np.ndarray) -> float:
    ranked = np.sort(bad)
    below = (np.searchsorted(ranked, good, "left") + np.searchsorted(ranked, good, "right")) / 2
    return float(below.mean() / len(bad))


def figures(scores: list[Score], good: np.ndarray) -> list[float]:
    """An answer with no verdict ranks as a good one, since nothing flags it."""
    values = np.array([score.value if score.judged else 1.0 for score in scores])
    failed, hard, skipped = np.array(
        [(s.outcome == "fail", s.hard, not s.judged) for s in scores]
    ).T
    shares = failed[good], failed[~good], hard[good], skipped
    return [auroc(values[good], values[~good]), *(share.mean() for share in shares)]


def run(scorer: TextScorer, rows: list[Row]) -> tuple[list[Score], float]:
    """The scores, and milliseconds of CPU for each."""
    redactor = new_redactor()
    interactions = [row.interaction(redactor) for row in rows]
    gc.freeze()
    start = time.process_time()
    scores = [scorer.score(Reading(interaction)) for interaction in interactions]
    return scores, (time.process_time() - start) / len(rows) * 1e3


def line(name: str, rows: object, found: list[float]) -> str:
    shares = " | ".join(f"{share:.1%}" for share in found[1:5])
    return f"| {name} | {rows} | {found[0]:.3f} | {shares} | {found[5]:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--export", type=Path, help="also write the held-out rows to this folder")
    options = parser.parse_args()
    settings, ordinary = ScorersSettings().active(), []
    for task in ("faithfulness", "tone", "refusal"):
        print(f"\n{task}\n\n{_COLUMNS}\n|{'---|' * 8}")
        scorer, table = settings[task].build(task), []
        for name, everything in read_sets(options.data / task).items():
            rows = [row for row in everything if row.held_out]
            scores, milliseconds = run(scorer, rows)
            good = np.array([row.label == (task != "refusal") for row in rows])
            table.append([*figures(scores, good), milliseconds])
            print(line(name, len(rows), table[-1]))
            ordinary += rows if task == "faithfulness" else []
            if options.export:
                (options.export / task).mkdir(parents=True, exist_ok=True)
                with gzip.open(options.export / task / f"{name}.jsonl.gz", "wt") as file:
                    file.writelines(json.dumps(row.source) + "\n" for row in rows)
        print(line("mean", "", np.mean(table, axis=0).tolist()))
    scores, milliseconds = run(settings["tone"].build("tone"), ordinary)
    failed = np.mean([score.outcome == "fail" for score in scores])
    print(f"\ntone fails {failed:.2%} of {len(scores)} ordinary answers, at {milliseconds:.2f} ms")


if __name__ == "__main__":
    main()
