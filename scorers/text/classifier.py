"""A tiny sentence classifier: weights for words and pairs, and pooled word features."""

from collections.abc import Sequence
from itertools import chain, pairwise, repeat
from math import exp
from pathlib import Path

import numpy as np

from scorers.text.lexicon import lexicon

START, QUESTION = "^", "?"
_MOST_WORDS = 60


def marked(stems: list[str], text: str) -> list[str]:
    """A sentence as the classifier sees it."""
    return [START, *stems[:_MOST_WORDS], QUESTION if text.endswith("?") else "."]


def goodness(odds: float) -> float:
    """A Score's value from the log-odds of a fault."""
    return 1 / (1 + exp(min(odds, 30)))


class Classifier:
    def __init__(self, path: Path) -> None:
        with np.load(path) as file:
            grams = [tuple(gram.split()) for gram in file["grams"].tobytes().decode().split("\n")]
            weights = file["weights"].tolist()
            self._features = file["features"]
            """A row for each of the lexicon's."""
            self._readout = file["readout"]
            self._bias = float(file["bias"])
        keys = (gram if len(gram) > 1 else gram[0] for gram in grams)
        self._weights: dict[str | tuple[str, ...], float] = dict(zip(keys, weights, strict=True))
        self._rows = lexicon().rows

    def odds(self, sentences: Sequence[list[str]]) -> list[float]:
        """Log-odds for each marked sentence. There must be at least one."""
        weight, zeros = self._weights.get, repeat(0.0)
        odds, starts, start = [], [], 0
        for stems in sentences:
            total = sum(map(weight, stems, zeros)) + sum(map(weight, pairwise(stems), zeros))
            odds.append(self._bias + total * len(stems) ** -0.5)
            starts.append(start)
            start += len(stems)
        rows = list(map(self._rows.get, chain.from_iterable(sentences), repeat(0)))
        pooled = np.maximum.reduceat(self._features.take(rows, axis=0), starts) @ self._readout
        return [a + b for a, b in zip(odds, pooled.tolist(), strict=True)]
