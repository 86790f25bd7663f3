"""What English stems mean, roughly, and how much each one says."""

from collections.abc import Collection, Iterable
from functools import cache
from itertools import chain, repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).parent.parent / "weights"
LEXICON_FILE = WEIGHTS / "lexicon.npz"

Floats = NDArray[np.float32]


class _Rarity(dict[str, float]):
    def __missing__(self, stem: str) -> float:
        return 1.0


class Lexicon:
    def __init__(self, path: Path) -> None:
        with np.load(path) as file:
            known = file["stems"].tobytes().decode().split()
            # Sums of these are exact in any order, so that ties fall the same way in every run.
            levels = [level / 256 for level in range(256)]
            rarities = [levels[level] for level in file["rarity"].tolist()]
            self._vectors: NDArray[np.int8] = file["vectors"]
            self._scale = np.float32(1 / file["length"])
        self.rows = {stem: row for row, stem in enumerate(known, 1)}
        """Row 0 is all zeros, and stands for any unknown stem."""
        self.rarity = _Rarity(zip(known, rarities, strict=True))
        """From near 0 for the commonest stems to 1 for unknown ones."""

    def weight(self, stems: Iterable[str]) -> float:
        return sum(map(self.rarity.__getitem__, stems))

    def vectors(self, stems: Iterable[str]) -> Floats:
        """A unit vector for each stem."""
        rows = list(map(self.rows.get, stems, repeat(0)))
        vectors = self._vectors.take(rows, axis=0).astype(np.float32)
        vectors *= self._scale
        return vectors

    def nearness(self, stems: Collection[str], others: Collection[str]) -> list[float]:
        """For each stem, its cosine with the closest of the others."""
        if not stems or not others:
            return [0.0] * len(stems)
        vectors = self.vectors(chain(stems, others))
        cosines = vectors[: len(stems)] @ vectors[len(stems) :].T
        nearest: list[float] = np.maximum.reduce(cosines, axis=1).tolist()
        return nearest


@cache
def lexicon() -> Lexicon:
    return Lexicon(LEXICON_FILE)
