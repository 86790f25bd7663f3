"""What a kind of scorer is: a settings model that builds a Scorer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from sampler.interaction import Interaction, RawCheck
from sampler.settings import Settings
from scorers.score import Score
from scorers.text.reading import Reading


def listed(value: object) -> object:
    """Lets one value stand for a list of it."""
    return value if isinstance(value, list | tuple) else [value]


Strings = Annotated[list[str], BeforeValidator(listed)]


class Scorer:
    """Build on TraceScorer or TextScorer."""

    revision = 1
    """Raise it when a change of code changes verdicts, so that baselines start afresh."""
    files: Sequence[Path] = ()
    """Weights, schemas and code that its verdicts depend on. They enter its version."""
    raw_check: RawCheck | None = None
    """Runs at the door. What it found comes back in `Interaction.faults`."""

    def close(self) -> None:
        """Let go of threads and the like."""


class TraceScorer(Scorer, ABC):
    """Needs no text, so it scores every interaction."""

    @abstractmethod
    def score(self, interaction: Interaction) -> Score: ...


class TextScorer(Scorer, ABC):
    """Scores the sampled interactions."""

    def needs_answer(self, interaction: Interaction) -> bool:
        """Whether to skip this interaction if it has no answer."""
        return True

    @abstractmethod
    def score(self, reading: Reading) -> Score: ...


class ScorerSettings(Settings):
    """What every kind has."""

    enabled: bool = True
    """Set it to false to turn the scorer off."""
    when: dict[str, Strings] = {}
    """Score only these slices, as dimension: value or values. Others get no score from it."""

    @abstractmethod
    def build(self, name: str) -> Scorer:
        """Make the scorer that config calls `name`. A problem with a file raises UserError."""


class ThresholdSettings(ScorerSettings):
    """What a kind has if its value is graded."""

    threshold: float = Field(default=0.5, ge=0, le=1)
    """A value below this fails."""
