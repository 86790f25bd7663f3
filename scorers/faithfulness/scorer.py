"""Whether the context supports each claim of the answer."""

import re
from typing import Literal

from scorers.score import Finding, Score
from scorers.scorer import ScorerSettings, TextScorer
from scorers.text.reading import Reading


class Faithfulness(TextScorer):
    def score(self, reading: Reading) -> Score:
        interaction = reading.interaction
        if reading.refuses:
            return Score("skipped", reason="the answer is a refusal")
        if not interaction.context and not interaction.found_nothing:
            return Score("skipped", reason="no context recorded")
        known = set(
            re.findall(r"\w+", " ".join([*interaction.context, interaction.input or ""]).lower())
        )
        for sentence in re.split(r"(?<=[.!?])\s+", reading.answer):
            words = re.findall(r"\w+", sentence.lower())
            new = [word for word in words if word not in known]
            hard = any(map(str.isdigit, new))
            if hard or len(new) > max(4, len(words) / 2):
                return Score(
                    "fail", 0.1, "a claim is not in the context", hard, (Finding(sentence),)
                )
        return Score("pass", 1.0)


class FaithfulnessSettings(ScorerSettings):
    kind: Literal["faithfulness"] = "faithfulness"
    """The kind of scorer."""

    def build(self, name: str) -> Faithfulness:
        return Faithfulness()
