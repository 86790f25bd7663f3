"""The Score: one scorer's verdict on one Interaction."""

from typing import Literal

from msgspec import Struct

from sampler.interaction import Interaction

Outcome = Literal["pass", "fail", "skipped", "error"]


class Finding(Struct, omit_defaults=True, gc=False):
    """A sentence of the answer that is at fault, and the passage nearest to supporting it."""

    sentence: str
    evidence: str | None = None


class Score(Struct, omit_defaults=True, gc=False):
    outcome: Outcome
    value: float | None = None
    """0 to 1, higher is better; seconds for latency, dollars for cost. None without a verdict."""
    reason: str | None = None
    """For `skipped` and `error`, one of a few fixed phrases, since they are counted by reason."""
    hard: bool = False
    """The failure rests on hard evidence, such as a contradicted number or broken JSON."""
    findings: tuple[Finding, ...] = ()
    version: str = ""
    """Changes with the scorer's settings and weights."""
    weight: float = 1.0
    """How many interactions this score stands for."""

    @property
    def judged(self) -> bool:
        return self.outcome in ("pass", "fail")


class Scored(Struct):
    """An Interaction with its Scores by scorer name: what every exporter takes."""

    interaction: Interaction
    scores: dict[str, Score]
