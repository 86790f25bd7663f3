"""Scores as arrays of yes-or-no events, each of one signal, such as a scorer's skips."""

import logging
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from operator import eq
from typing import Literal, NamedTuple, Self

import numpy as np
from msgspec import Struct

from exporters.drift.alert import Kind
from exporters.drift.batch import FAILED, UNSCORED, Batch
from exporters.drift.state import Array

Aspect = Literal["failed", "skipped", "high", "extreme", "level"]
"""A `level` is the logarithm of a measure. It serves to tell which are `high` or `extreme`."""

MEASURES: dict[str, Kind] = {"latency": "latency_rise", "cost": "cost_rise"}
EVERY_TRACE: dict[str, Kind] = MEASURES | {"errors": "error_rise"}
_MAX_SCORERS = 64
_HUGE = 1e12


class Temper(NamedTuple):
    budget: float
    """Its part of the false pages, beside other signals."""
    wobble: float
    """The least that its log odds are taken to move in ordinary times."""
    least: float
    """A rate that is never worth a page."""


_TEMPERS: dict[Kind | Aspect, Temper] = {
    "score_drop": Temper(1.0, 0.04, 0.003),
    "skip_rise": Temper(0.1, 0.1, 0.02),
    "error_rise": Temper(0.5, 0.2, 0.004),
    "latency_rise": Temper(0.2, 0.2, 0.01),
    "cost_rise": Temper(0.2, 0.2, 0.01),
    "high": Temper(0.2, 0.3, 0.1),
    "extreme": Temper(0.1, 0.3, 0.01),
    "level": Temper(0, 0.03, 1e-4),
}
CUTS = np.array([[1.28, np.log(1.25), np.log(2.5)], [3, np.log(3), np.log(20)]])
"""Where `high` and `extreme` begin: in standard deviations above the level, then its bounds."""


class Signal(Struct, frozen=True):
    scorer: str
    aspect: Aspect

    @property
    def kind(self) -> Kind:
        if self.aspect == "skipped":
            return "skip_rise"
        return EVERY_TRACE.get(self.scorer, "score_drop")

    @property
    def temper(self) -> Temper:
        return _TEMPERS.get(self.aspect) or _TEMPERS[self.kind]


class Traces(NamedTuple):
    """Traces in order of arrival."""

    times: Array
    slots: Array
    """By dimension and trace."""
    ids: Sequence[str]


class Events(NamedTuple):
    """Each signal's events are in order of arrival."""

    trace: Array
    signal: Array
    value: Array
    """1 where it went wrong, else 0; or a level."""
    weight: Array

    def where(self, chosen: Array) -> "Events":
        places = np.flatnonzero(chosen)
        return self if len(places) == len(chosen) else Events._make(each[places] for each in self)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


class Traits(NamedTuple):
    """By signal."""

    budget: Array
    wobble: Array
    least: Array
    failed: Array
    level: Array
    text: Array
    errors: Array


class Signals(Struct, dict=True):
    """A scorer's signals are adjacent: `failed`, then `skipped` or the three of a measure."""

    all: list[Signal] = []
    first: dict[str, int] = {}
    versions: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self.all)

    def of(self, scorer: str) -> list[int]:
        return [index for index, signal in enumerate(self.all) if signal.scorer == scorer]

    @cached_property
    def traits(self) -> Traits:
        budget, wobble, least = np.array([signal.temper for signal in self.all]).reshape(-1, 3).T
        level = np.array([signal.aspect == "level" for signal in self.all], bool)
        return Traits(
            budget,
            wobble,
            least,
            np.array([signal.aspect == "failed" for signal in self.all], bool),
            level,
            np.array([signal.scorer not in EVERY_TRACE for signal in self.all], bool),
            np.array([signal.kind == "error_rise" for signal in self.all], bool),
        )

    def read(self, batch: Batch, counted: Array) -> tuple[Events, list[str]]:
        """Return the events of the traces that count, and the scorers whose version has changed."""
        trace, names, versions, outcome, weight, values = batch.scores
        if not self.first.keys() >= set(names):
            self._add(names)
        signal = np.fromiter(map(self.first.get, names, repeat(-1)), np.intp, len(names))
        usable = counted[trace] & (signal >= 0) & (weight > 0) & (weight < _HUGE)
        unscored = outcome == UNSCORED
        renewed = []
        if versions != list(map(self.versions.get, names)):
            renewed = self._renew(names, versions, usable & ~unscored)
            current = map(eq, versions, map(self.versions.get, names))
            usable &= np.fromiter(current, bool, len(names)) | unscored

        # A failed request is the errors signal's business: its skips and timing say nothing new.
        answered = usable & ~batch.error[trace]
        parts = [Events(trace, signal, (outcome == FAILED) * 1.0, weight).where(usable & ~unscored)]
        if self.all:
            skips = Events(trace, signal + 1, unscored * 1.0, weight)
            parts.append(skips.where(answered & self.traits.text[signal]))
        for name in MEASURES:
            if name in self.first:
                at = np.flatnonzero(answered & (signal == self.first[name]))
                value = np.array([values[index] or 0 for index in at.tolist()], float)
                known = (value > 1 / _HUGE) & (value < _HUGE)
                at = at[known]
                parts.append(Events(trace[at], signal[at] + 3, np.log(value[known]), weight[at]))
        return Events.joined(parts), renewed

    def _add(self, names: list[str]) -> None:
        for name in dict.fromkeys(names):
            if name in self.first:
                continue
            if len(self.first) >= _MAX_SCORERS:
                if not vars(self).get("warned"):
                    logging.getLogger(__name__).warning("drift watches %d scorers", _MAX_SCORERS)
                self.warned = True
                return
            aspects: list[Aspect] = ["failed"] if name in EVERY_TRACE else ["failed", "skipped"]
            if name in MEASURES:
                aspects += ["high", "extreme", "level"]
            self.first[name] = len(self.all)
            self.all += [Signal(name, aspect) for aspect in aspects]
            vars(self).pop("traits", None)

    def _renew(self, names: list[str], versions: list[str], judged: Array) -> list[str]:
        latest = {names[index]: versions[index] for index in np.flatnonzero(judged).tolist()}
        renewed = [name for name, new in latest.items() if self.versions.get(name, new) != new]
        self.versions |= latest
        return renewed
