"""Finds names with a small network that reads each likely word and its neighbours."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sampler.redaction.lexicon import Ids, Lexicon
from sampler.redaction.spans import Span

REACH = 3
"""How many words the model sees on each side."""
WINDOW = np.arange(2 * REACH + 1)
_BATCH = 2048
AFTER_NO_NAME = re.compile(rb"-\d| (?:Opus|Sonnet|Haiku)\b")
"""The word before this starts an id, such as LK-20931, or a model's name."""
# A tag parts text as a line break does, so the capital after it is a sentence's, not a name's.
_TAG = re.compile(rb"</?(?!\w*(?:name|author|person))[a-z][a-z0-9_]{0,30}>")
# An initial or a particle. "v" and "x" join two people.
_BETWEEN = re.compile(rb" ([A-Za-uw]|van|von|de|del|da|bin|al)\.? ")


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
        if not self.lexicon.may_hold_names(folded):
            return []
        if b"</" in folded:
            folded = _TAG.sub(lambda tag: b"\n" * len(tag[0]), folded)
        starts, ends, features, candidates = self.lexicon.words(folded)
        if not len(candidates):
            return []
        # The last vector is all zeros, and stands for the space beyond the text.
        ids = np.full((len(features), len(starts) + 2 * REACH), len(self._vectors) - 1)
        np.add(features, self._field_starts, out=ids[:, REACH:-REACH])
        spans: list[Span] = []
        for first in range(0, len(candidates), _BATCH):
            batch = candidates[first : first + _BATCH]
            names = batch[self._scores(ids, batch) > self._threshold]
            for start, end in zip(starts[names].tolist(), ends[names].tolist(), strict=True):
                if AFTER_NO_NAME.match(folded, end):
                    continue
                if spans and (middle := _BETWEEN.fullmatch(folded, spans[-1].end, start)):
                    spans.append(Span(*middle.span(1), "PERSON"))
                spans.append(Span(start, end, "PERSON"))
        return spans

    def _scores(self, ids: Ids, candidates: Ids) -> NDArray[np.float32]:
        windows = ids.take(candidates[:, None] + WINDOW, axis=1)
        vectors = self._vectors.take(windows, axis=0).sum(axis=0).reshape(len(candidates), -1)
        hidden = np.maximum(vectors @ self._hidden + self._hidden_bias, 0)
        scores: NDArray[np.float32] = hidden @ self._output
        return scores


@cache
def name_model() -> NameModel:
    with files(__package__).joinpath("names.npz").open("rb") as file:
        return NameModel(np.load(file))
