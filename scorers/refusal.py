"""Whether the answer is a refusal."""

from typing import Literal

from scorers.score import Score
from scorers.scorer import ScorerSettings, TextScorer
from scorers.text.reading import Reading


class Refusal(TextScorer):
    def score(self, reading: Reading) -> Score:
        return Score("fail", 0.0, "a refusal") if reading.refuses else Score("pass", 1.0)


class RefusalSettings(ScorerSettings):
    kind: Literal["refusal"] = "refusal"
    """The kind of scorer."""

    def build(self, name: str) -> Refusal:
        return Refusal()
