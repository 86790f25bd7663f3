"""Personal data in the answer that the model was not given."""

from typing import Literal

from sampler.redaction import PLACEHOLDER
from scorers.score import Finding, Score
from scorers.scorer import ScorerSettings, Strings, TextScorer
from scorers.text.reading import Reading
from scorers.text.sentences import without_code

_MOST_CHECKED = 200


class PiiSettings(ScorerSettings):
    kind: Literal["pii"] = "pii"
    """The kind of scorer."""
    ignore: Strings = ["PERSON", "ADDRESS", "DOB", "IP", "USERNAME"]
    """Types that never fail. General knowledge is full of names, places and birth dates."""

    def build(self, name: str) -> "Pii":
        return Pii({kind.upper() for kind in self.ignore})


class Pii(TextScorer):
    """It compares placeholders, so it finds what the redactor finds."""

    def __init__(self, ignored: set[str]) -> None:
        self._ignored = ignored

    def score(self, reading: Reading) -> Score:
        found = PLACEHOLDER.finditer(without_code(reading.answer)) if "[" in reading.answer else ()
        kinds = {match[0]: match[1] for match in found if match[1] not in self._ignored}
        for placeholder, kind in list(kinds.items())[:_MOST_CHECKED]:
            # The digits stand for the value. The type may differ with the words around it.
            digits = placeholder[len(kind) + 1 :]
            if any(digits in text for text in (*reading.context, *reading.conversation)):
                continue
            if reading.context_is_cut or "input" in reading.interaction.cut:
                return Score("skipped", reason="the context was cut short in the trace")
            where = tuple(Finding(s.text) for s in reading.sentences if placeholder in s.text)
            reason = f"the answer has a {kind} that is in neither the question nor the context"
            return Score("fail", 0.0, reason, findings=where[:1])
        return Score("pass", 1.0)
