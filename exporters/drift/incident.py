"""An open problem with one signal in one slice, followed until it recovers."""

import math

import numpy as np
from msgspec import Struct

from exporters.drift.alert import DAY, HOUR, Alert, Rate, place
from exporters.drift.evidence import Run
from exporters.drift.signals import Signal
from exporters.drift.state import Array

_RECOVERED = 6.0
"""Nats in favour of the baseline, against half of the problem remaining."""
_REMEMBERED_FAULTS = 60


class Incident(Struct):
    id: str
    signal: int
    slot: int
    began: float
    share: float
    """Of the signal's recent events."""
    is_release: bool
    seen: float
    slack: float = 0.05
    """How far above the baseline's log odds still counts as recovered."""
    missed: int = 0
    """How many events other slices have had since it was seen."""
    events: float = 0
    bad: float = 0
    expected: float = 0
    proven: float = 0
    """The least that was spoiled when it fired."""
    recovery: float = 0
    recovered: float | None = None
    """Since when the evidence of recovery has been enough."""

    @property
    def spoiled(self) -> float:
        """The part of the events that would have gone well, and do not."""
        return min(max((self.bad - self.expected) / (self.events - self.expected + 1), 0.01), 0.98)

    @property
    def _least_spoiled(self) -> float:
        """An alert comes after a streak of bad luck too, which makes the problem look larger."""
        return max(
            self.spoiled - 2 * math.sqrt(self.bad) / (self.events - self.expected + 1), 0.015
        )

    @property
    def is_wide(self) -> bool:
        return self.share >= 0.5

    def start_from(self, run: Run) -> None:
        self.events, self.recovery, self.recovered = run.events, 0, None
        self.bad = run.events * run.bad / run.weight
        self.expected = run.events * run.expected / run.weight
        self.proven = self._least_spoiled

    def follow(self, times: Array, bad: Array, usual: Array, others: int) -> None:
        """Take in the slice's events, each with its baseline rate."""
        if not len(times):
            self.missed += others
            return
        others += self.missed
        self.seen, self.missed = float(times[-1]), 0
        self.share += (len(times) - self.share * (len(times) + others)) / (
            len(times) + others + 200
        )
        noticeable = max(0.3 * math.sqrt(usual.mean()), 0.03)
        half = min(max(self.proven, self._least_spoiled) / 2, noticeable)
        walk = np.cumsum(-np.log(1 - half + bad * half / usual))
        walk -= np.minimum(np.minimum.accumulate(walk), -self.recovery)
        self.recovery = min(float(walk[-1]), 2 * _RECOVERED)  # so that a relapse is soon seen
        if self.recovery < _RECOVERED:
            self.recovered = None
        elif len(doubts := np.flatnonzero(walk < _RECOVERED)):
            self.recovered = float(times[doubts[-1] + 1])
        elif self.recovered is None:
            self.recovered = float(times[0])
        if self.recovery < _RECOVERED / 2:
            kept = min(1, _REMEMBERED_FAULTS / self.spoiled / self.events)
            self.events = self.events * kept + len(times)
            self.bad = self.bad * kept + float(bad.sum())
            self.expected = self.expected * kept + float(usual.sum())

    def ending(self, now: float, hold: float) -> tuple[float, str] | None:
        """When and how it has ended, if it has."""
        if self.recovered is not None and now - self.recovered >= hold:
            return self.recovered + hold, "Recovered"
        # A release that is gone was rolled back. Other slices may only be away for the weekend.
        patience = HOUR if self.is_release else 4 * DAY
        if self.missed * self.share >= 20 and now - self.seen >= patience:
            return now, "No more traffic"
        return None


def announce(
    signal: Signal, slice: dict[str, str], time: float, run: Run, before: Rate, examples: list[str]
) -> Alert:
    after = Rate.of(run.bad / run.weight, run.events)
    if signal.aspect == "high":
        what = f"Requests with unusually high {signal.scorer}"
    elif signal.aspect == "extreme":
        what = f"Requests with extreme {signal.scorer}"
    elif signal.aspect == "skipped":
        what = f"Traces that {signal.scorer} could not score"
    elif signal.kind == "error_rise":
        what = "Errors"
    else:
        what = f"Failures of {signal.scorer}"
    return Alert.firing(
        signal.kind,
        time,
        scorer=signal.scorer,
        slice=slice,
        began=min(run.began, time),
        before=before,
        after=after,
        examples=examples,
        summary=f"{what} rose to {after} in {place(slice)}, from a usual {before}.",
    )
