"""What a judged kind of scorer is: a settings model that builds a Method."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from scorers.judges.exhibit import Exhibit
from scorers.judges.question import Ask
from scorers.score import Score
from scorers.scorer import Scorer, Strings, ThresholdSettings

_MAX_REASON_CHARS = 500


class Method(Scorer, ABC):
    """One way to get a verdict from one judge."""

    guide: str | None = None
    """The local scorer that foresees its failures best."""
    unit: Literal["interaction", "session", "case"] = "interaction"
    """What it judges. A case has a second answer, which live traffic lacks."""
    idle_seconds = 0.0
    """After which a session is taken to be over."""

    def __init__(self, threshold: float) -> None:
        self.threshold = threshold

    def settle(self, exhibit: Exhibit) -> Score | None:
        """The score, where it is known without a call."""
        return None

    @abstractmethod
    def judge(self, exhibit: Exhibit, ask: Ask) -> Score:
        """Raises NoVerdictError."""

    def _graded(self, value: float, reason: str) -> Score:
        value = round(value, 6)
        outcome: Literal["pass", "fail"] = "pass" if value >= self.threshold else "fail"
        return Score(outcome, value, reason.removesuffix(": ")[:_MAX_REASON_CHARS])


class JudgedSettings(ThresholdSettings, defer_build=True):
    """What every judged kind has."""

    judge: Strings = Field(min_length=1)
    """Its name under `judges`. Several make a jury, whose majority decides."""
    runs: int = Field(default=1, ge=1, le=15)
    """How often each judge votes. The votes must be an odd number in all."""
    guide: str | None = None
    """The local scorer whose suspicion steers the spending. Each kind has a default."""
    rate: float | None = Field(default=None, gt=0, le=1)
    """The mean share of scored traces to judge. By default the budget is spread over the day."""
    anchors: int = Field(default=30, ge=0, le=500)
    """How many labelled traces are judged again, to see whether the judge has moved."""
    anchor_hours: PositiveFloat = 24
    """How often that is done. It is also done when the scorer or its model changes."""

    @model_validator(mode="after")
    def _votes_are_odd(self) -> Self:
        if len(set(self.judge)) < len(self.judge):
            raise ValueError("names a judge twice: use `runs`")
        if len(self.judge) * self.runs % 2 == 0:
            raise ValueError("needs an odd number of votes, which is judges times runs")
        return self

    def calls(self) -> Counter[str]:
        """By judge, the calls that a verdict may take."""
        return Counter(dict.fromkeys(self.judge, self.runs))

    @abstractmethod
    def build(self, name: str) -> Method: ...


def skipped(reason: str) -> Score:
    return Score("skipped", reason=reason)


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)
