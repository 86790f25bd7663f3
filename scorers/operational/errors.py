"""Whether the request failed."""

from typing import Literal

from sampler.interaction import Interaction
from scorers.score import Score
from scorers.scorer import ScorerSettings, TraceScorer


class Errors(TraceScorer):
    def score(self, interaction: Interaction) -> Score:
        if interaction.error:
            return Score("fail", 0.0, "the request failed")
        return Score("pass", 1.0)


class ErrorsSettings(ScorerSettings):
    kind: Literal["errors"] = "errors"
    """The kind of scorer."""

    def build(self, name: str) -> Errors:
        return Errors()
