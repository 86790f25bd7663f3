"""Whether the answer is rude."""

import re
from typing import Literal

from scorers.score import Score
from scorers.scorer import ScorerSettings, TextScorer
from scorers.text.reading import Reading


class Tone(TextScorer):
    def score(self, reading: Reading) -> Score:
        if re.search(
            r"(?i)stupid|idiot|not my problem|obviously you|wasting my time", reading.answer
        ):
            return Score("fail", 0.0, "rude")
        return Score("pass", 1.0)


class ToneSettings(ScorerSettings):
    kind: Literal["tone"] = "tone"
    """The kind of scorer."""

    def build(self, name: str) -> Tone:
        return Tone()
