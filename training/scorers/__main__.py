"""Rebuilds the weights in scorers/weights: python -m training.scorers DATA [PART]"""

import argparse
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import torch

# Each rests on those before it.
_PARTS = ("lexicon", "refusal", "tone", "faithfulness")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with faithfulness/, tone/ and refusal/")
    parser.add_argument("part", nargs="?", choices=_PARTS, help="only this one")
    parser.add_argument("--cache", type=Path, default=tempfile.gettempdir())
    options = parser.parse_args()
    if options.part is None:
        # A process loads each weights file once, so each part gets its own.
        for part in _PARTS:
            arguments = [options.data, part, "--cache", options.cache]
            subprocess.run([sys.executable, "-m", __package__, *arguments], check=True)
        return
    torch.set_num_threads(1)
    train = import_module(f"{__package__}.{options.part}").train
    train(options.data, options.cache) if options.part == "tone" else train(options.data)


main()
