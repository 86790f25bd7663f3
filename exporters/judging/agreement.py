"""How well two raters agree on pass and fail, and which threshold would agree best."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Pair = tuple[bool, bool]
Array = NDArray[Any]

_DRAWS = 4000
_FOLDS = 5


class Agreement(Struct):
    count: int
    share: float
    """On which they agree."""
    kappa: float | None
    """Cohen's. None if both always say the same one thing."""
    low: float
    high: float
    """Of kappa's 95% interval."""

    def __str__(self) -> str:
        kappa = "undefined" if self.kappa is None else f"{self.kappa:.2f}"
        interval = "" if self.kappa is None else f" ({self.low:.2f} to {self.high:.2f})"
        return f"kappa {kappa}{interval}, agreeing on {self.share:.0%} of {self.count:,}"


class Calibration(Struct):
    """A scorer's latest comparison with people's labels."""

    version: str
    time: float
    agreement: Agreement


class Threshold(Struct):
    value: float
    kappa: float | None
    """Measured on rows that the threshold was not chosen on."""


def agreement(pairs: Iterable[Pair]) -> Agreement | None:
    """The interval is from the table's posterior, which has width even at full agreement."""
    cells = np.bincount([2 * one + other for one, other in pairs], minlength=4)
    if not (count := int(cells.sum())):
        return None
    drawn = _kappa(np.random.default_rng(0).dirichlet(cells + 0.5, _DRAWS).T)
    low, high = np.quantile(drawn, [0.025, 0.975]).tolist()
    share = float(cells[0] + cells[3]) / count
    if count in (cells[0], cells[3]):
        return Agreement(count, share, None, low, high)
    kappa = float(_kappa(cells / count))
    return Agreement(count, share, kappa, min(low, kappa), max(high, kappa))


def consensus(labels: Mapping[str, bool]) -> bool | None:
    """Of labels by labeller. None if they are evenly split."""
    lead = sum(1 if passed else -1 for passed in labels.values())
    return lead > 0 if lead else None


def between_people(items: Iterable[Mapping[str, bool]]) -> dict[tuple[str, str], Agreement]:
    """For each two who labelled the same things, those with the most in common first."""
    pairs: dict[tuple[str, str], list[Pair]] = {}
    for labels in items:
        for one, other in combinations(sorted(labels), 2):
            pairs.setdefault((one, other), []).append((labels[one], labels[other]))
    most = Counter({people: len(each) for people, each in pairs.items()}).most_common(20)
    return {people: found for people, _ in most if (found := agreement(pairs[people]))}


def best_threshold(values: Sequence[float], labels: Sequence[bool]) -> Threshold | None:
    value, passed = np.array(values, float), np.array(labels, bool)
    if min(passed.sum(), (~passed).sum()) < 2 or len(set(values)) < 2:
        return None
    fold = np.argsort(np.argsort(passed, kind="stable")) % _FOLDS
    foreseen = np.zeros(len(value), bool)
    for held_out in (fold == number for number in range(_FOLDS)):
        foreseen[held_out] = value[held_out] >= _cut(value[~held_out], passed[~held_out])
    checked = agreement(zip(foreseen.tolist(), passed.tolist(), strict=True))
    return Threshold(round(_cut(value, passed), 4), checked.kappa if checked else None)


def _cut(value: Array, passed: Array) -> float:
    levels = np.unique(value)
    cuts = (levels[:-1] + levels[1:]) / 2 if len(levels) > 1 else levels
    bad, good = (np.searchsorted(np.sort(value[side]), cuts) for side in (~passed, passed))
    cells = np.array([bad, good, (~passed).sum() - bad, passed.sum() - good]) / len(value)
    return float(cuts[np.argmax(_kappa(cells))])


def _kappa(shares: Array) -> Array:
    """Of the shares of fail-fail, fail-pass, pass-fail and pass-pass."""
    a, b, c, d = shares
    kappa: Array = 2 * (a * d - b * c) / np.maximum((a + b) * (b + d) + (a + c) * (c + d), 1e-12)
    return kappa
