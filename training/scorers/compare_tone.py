"""Tone on the held-out rows of each set, with that set left out of training.

python -m training.scorers.compare_tone DATA CACHE_FOLDER
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

from benchmarks.scorers_accuracy import figures, run
from scorers.text.classifier import Classifier
from scorers.tone.scorer import Tone
from training.scorers.data import read_sets
from training.scorers.tone import train


def main(data: Path, cache: Path) -> None:
    torch.set_num_threads(1)
    areas = []
    for name, everything in read_sets(data / "tone").items():
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "tone.npz")
            train(data, cache, file, left_out=name)
            rows = [row for row in everything if row.held_out]
            scores, _ = run(Tone(0.5, Classifier(file)), rows)
        areas.append(figures(scores, np.array([row.label == 1 for row in rows]))[0])
        print(f"{name}: {areas[-1]:.3f}", flush=True)
    print(f"mean: {np.mean(areas):.3f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
