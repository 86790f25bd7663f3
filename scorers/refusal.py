"""Fails when the answer is a refusal."""

from typing import Literal

from scorers.score import Score
from scorers.scorer import TextScorer, ThresholdSettings
from scorers.text.classifier import goodness
from scorers.text.declining import REFUSAL_FILES, classifier
from scorers.text.reading import NO_WORDS, OTHER_LANGUAGE, Reading


class RefusalSettings(ThresholdSettings):
    kind: Literal["refusal"] = "refusal"
    """The kind of scorer."""

    def build(self, name: str) -> "Refusal":
        return Refusal(self.threshold)


class Refusal(TextScorer):
    files = REFUSAL_FILES

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        classifier()

    def score(self, reading: Reading) -> Score:
        if reading.interaction.finish_reason in ("content_filter", "refusal"):
            return Score("fail", 0.0, "the provider withheld the answer", hard=True)
        if reading.foreign or reading.unfamiliar:
            return Score("skipped", reason=OTHER_LANGUAGE)
        if not reading.sentences:
            return Score("skipped", reason=NO_WORDS)
        value = goodness(reading.refusal)
        if value < self._threshold:
            return Score("fail", value, "the answer is a refusal")
        return Score("pass", value)
