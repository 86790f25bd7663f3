"""The Alert: one problem, or one piece of information, from its start to its end."""

from typing import Literal

from msgspec import Struct

Kind = Literal[
    "score_drop",
    "skip_rise",
    "error_rise",
    "latency_rise",
    "cost_rise",
    "floor",
    "traces_stopped",
    "scoring_stopped",
    "mix_shift",
    "topic_shift",
    "digest",
]


class Rate(Struct, frozen=True):
    """A share of events that went wrong, with its 95% interval."""

    rate: float
    low: float
    high: float
    events: int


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
    after: Rate | None = None
    examples: list[str] = []
    """Trace ids."""
    summary: str
    accepted: bool = False
    """It was resolved by the user, who accepted the new level."""
