"""The yardstick for faithfulness: logistic regression over 16 measures of word overlap."""

import re
from functools import cache
from math import log1p

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from training.scorers.data import Row


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _grams(words: list[str], n: int) -> set[tuple[str, ...]]:
    return set(zip(*(words[i:] for i in range(n)), strict=False))


def _share(mine: set, theirs: set) -> float:
    return len(mine & theirs) / len(mine) if mine else 1.0


def features(row: Row) -> list[float]:
    return _features("\n".join([*row.context, row.question]), row.answer)


@cache
def _features(source: str, answer: str) -> list[float]:
    given, said = _words(source), _words(answer)
    passages, sentences = (
        [words for part in re.split(r"(?<=[.!?])\s+|\n", text) if (words := _words(part))] or [[]]
        for text in (source, answer)
    )
    grams = {n: _grams(given, n) for n in (1, 2, 3)}
    known, content = set(given), set(said) - ENGLISH_STOP_WORDS
    numbers = {word for word in said if word.isdigit()}
    names = set(_words(" ".join(re.findall(r"(?<=[a-z,] )[A-Z]\w+", answer))))
    nearest = [max(_share(set(s), set(p)) for p in passages) for s in sentences]
    return [
        *(_share(_grams(said, n), grams[n]) for n in (1, 2, 3)),
        *(min(_share(_grams(s, n), grams[n]) for s in sentences) for n in (1, 2)),
        *(_share(kind, known) for kind in (content, numbers, names)),
        *(log1p(len(kind - known)) for kind in (content, numbers, names)),
        min(_share(set(s) - ENGLISH_STOP_WORDS, known) for s in sentences),
        min(nearest),
        sum(nearest) / len(nearest),
        log1p(len(said)),
        log1p(len(given)),
    ]


def risks(train: list[Row], weights: np.ndarray, test: list[Row]) -> np.ndarray:
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    bad = [1 - row.label for row in train]
    scaled = weights / weights.mean()
    model.fit(list(map(features, train)), bad, logisticregression__sample_weight=scaled)
    return model.decision_function(list(map(features, test)))
