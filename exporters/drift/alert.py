"""The Alert: one problem, or one piece of information, from its start to its end."""

import hashlib
import math
from typing import Any, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

Kind = Literal[
    "score_drop",
    "skip_rise",
    "error_rise",
    "latency_rise",
    "cost_rise",
    "floor",
    "traces_stopped",
    "scoring_stopped",
    "judge_moved",
    "mix_shift",
    "topic_shift",
    "digest",
]
EXAMPLES = 5
MINUTE, HOUR, DAY = 60, 3600, 86_400


class Rate(Struct, frozen=True):
    """A weighted share of events, with its 95% interval."""

    rate: float
    low: float
    high: float
    events: int
    """How many equally weighted events would give the same interval."""

    @classmethod
    def of(cls, rate: float, events: float) -> Self:
        """Wilson's interval."""
        z, rate, count = 1.96, min(max(float(rate), 0.0), 1.0), max(float(events), 1e-9)
        middle = rate + z * z / (2 * count)
        reach = z * math.sqrt(rate * (1 - rate) / count + z * z / (4 * count * count))
        low, high = ((middle + side) / (1 + z * z / count) for side in (-reach, reach))
        return cls(round(rate, 5), round(abs(low), 5), round(high, 5), round(count))

    def __str__(self) -> str:
        return f"{percent(self.rate)} ({percent(self.low)} to {percent(self.high)})"


class Alert(Struct, frozen=True, kw_only=True):
    id: str
    """The same from firing to resolved."""
    kind: Kind
    state: Literal["firing", "resolved"]
    page: bool
    """False for information, which should wake nobody."""
    scorer: str | None = None
    slice: dict[str, str] = {}
    """Dimension to value. Empty for all traffic."""
    time: float
    """When it entered this state, in seconds since the epoch."""
    began: float
    """When the change most likely began."""
    before: Rate | None = None
    """The usual share that failed, was skipped or was slow. For a shift, the share of traffic."""
    after: Rate | None = None
    examples: list[str] = []
    """Trace ids."""
    summary: str
    accepted: bool = False
    """It was resolved by the user, who accepted the new level."""
    part_of: str | None = None
    """The id of the alert that has already paged for the same problem."""

    @classmethod
    def firing(cls, kind: Kind, time: float, *, page: bool = True, **details: Any) -> Self:
        subject = repr((kind, time, details["summary"]))
        name = hashlib.sha256(subject.encode()).hexdigest()[:10]
        return cls(id=name, kind=kind, state="firing", page=page, time=time, **details)

    def resolved(self, time: float, how: str = "Recovered") -> Self:
        return replace(self, state="resolved", time=time, summary=f"{how}: {self.summary}")


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def place(slice: dict[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in slice.items()) or "all traffic"


def duration(seconds: float) -> str:
    size, unit = next(
        (size, unit)
        for size, unit in ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute"), (1, "second"))
        if seconds >= 2 * size or size == 1
    )
    count = max(round(seconds / size), 1)
    return f"{count} {unit}{'s' * (count != 1)}"
