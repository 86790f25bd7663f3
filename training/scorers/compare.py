"""Faithfulness against the lexical baseline, on held-out rows and with each set left out.

python -m training.scorers.compare DATA
"""

import sys
from pathlib import Path

import numpy as np
import torch

from benchmarks.scorers_accuracy import auroc, figures
from scorers.faithfulness.model import Model, load_model
from scorers.faithfulness.scorer import Faithfulness
from scorers.text.reading import Reading
from training.scorers import baseline
from training.scorers.data import new_redactor, read_sets
from training.scorers.faithfulness import balanced, descend, examples, training_sets


def main(data: Path) -> None:
    torch.set_num_threads(1)
    redactor, sets = new_redactor(), read_sets(data / "faithfulness")
    training = training_sets(sets)
    prepared, table = examples(training), []
    print("| Set | Shipped | Baseline | Left out of training | Baseline, left out |")
    print(f"|{'---|' * 5}")
    for name, rows in sets.items():
        tested = [row for row in rows if row.held_out]
        readings = [Reading(row.interaction(redactor)) for row in tested]
        good = np.array([row.label == 1 for row in tested])
        table.append([])
        for left_out in (None, name):
            others = {key: each for key, each in prepared.items() if key != left_out}
            model = Model(descend(others)) if left_out else load_model()
            scores = list(map(Faithfulness(0.5, model).score, readings))
            public = {key: training[key] for key in sets if key != left_out}
            taught = [row for each in public.values() for row in each]
            risks = baseline.risks(taught, balanced(public), tested)
            table[-1] += [figures(scores, good)[0], auroc(-risks[good], -risks[~good])]
        print(f"| {name} | {' | '.join(f'{area:.3f}' for area in table[-1])} |", flush=True)
    print(f"| mean | {' | '.join(f'{area:.3f}' for area in np.mean(table, axis=0))} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
