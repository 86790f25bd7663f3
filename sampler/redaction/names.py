"""Finds names with a small network that reads each likely word and its neighbours."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sampler.redaction.lexicon import WORDS_ONLY, Lexicon
from sampler.redaction.spans import Span

REACH = 3
"""How many words the model sees on each side."""
WINDOW = np.arange(2 * REACH + 1)
_BATCH = 4096


class NameModel:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.lexicon = Lexicon(arrays)
        self._field_starts = arrays["field_starts"][:, None]
        self._vectors, self._hidden, self._hidden_bias, self._output, self._threshold = (
            arrays[name].astype(np.float32)
            for name in ("vectors", "hidden", "hidden_bias", "output", "threshold")
        )

    def find(self, folded: bytes) -> list[Span]:
        """One span for each word of a name."""
        if self.lexicon.plain.issuperset(folded.translate(_LETTERS_ONLY).split()):
            return []
        words = self.lexicon.words(folded)
        spans: list[Span] = []
        for first in range(0, len(words.candidates), _BATCH):
            batch = words.candidates[first : first + _BATCH]
            names = batch[self._scores(words.features, batch) > self._threshold]
            ranges = zip(words.starts[names].tolist(), words.ends[names].tolist(), strict=True)
            spans += [Span(start, end, "PERSON") for start, end in ranges]
        return spans

    def _scores(self, features: NDArray[Any], candidates: NDArray[Any]) -> NDArray[np.float32]:
        low = max(0, int(candidates[0]) - REACH)
        ids = features[:, low : candidates[-1] + REACH + 1] + self._field_starts
        vectors = np.zeros((ids.shape[1] + 2 * REACH, self._vectors.shape[1]), np.float32)
        self._vectors.take(ids, axis=0).sum(axis=0, out=vectors[REACH:-REACH])
        windows = vectors.take((candidates - low)[:, None] + WINDOW, axis=0)
        hidden = windows.reshape(len(candidates), -1) @ self._hidden + self._hidden_bias
        scores: NDArray[np.float32] = np.maximum(hidden, 0) @ self._output
        return scores


_LETTERS_ONLY = bytes(byte if chr(byte).isalpha() else 32 for byte in WORDS_ONLY)


@cache
def name_model() -> NameModel:
    with files(__package__).joinpath("names.npz").open("rb") as file:
        return NameModel(np.load(file))
