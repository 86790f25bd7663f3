"""Whether the answer is well formed."""

import re
from typing import Literal

from scorers.score import Score
from scorers.scorer import ScorerSettings, TextScorer
from scorers.text.reading import Reading


class Format(TextScorer):
    def score(self, reading: Reading) -> Score:
        if not reading.answer.strip():
            return Score("fail", 0.0, "the answer is empty", hard=True)
        if re.search(r"\{\{\w+\}\}", reading.answer):
            return Score("fail", 0.0, "a template variable was left unfilled", hard=True)
        return Score("pass", 1.0)


class FormatSettings(ScorerSettings):
    kind: Literal["format"] = "format"
    """The kind of scorer."""

    def build(self, name: str) -> Format:
        return Format()
