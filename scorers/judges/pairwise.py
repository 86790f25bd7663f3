"""Which of two answers is better, asked in both orders."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from scorers.judges.exhibit import GROUND_RULES, Exhibit, tagged
from scorers.judges.method import JudgedSettings, Method, mean, skipped
from scorers.judges.question import TEXT, Ask, Opinion, Question, Reply, one_of, record
from scorers.judges.replies import choice, verdict_in, words
from scorers.score import Score

BETTER = "It is more correct, keeps closer to the context, and does more of what the user asked."
TIE = 0.5

_SCHEMA = record(reason=TEXT, winner=one_of("A", "B", "tie"))
_WINNERS = {"a": 1.0, "answer_a": 1.0, "b": 0.0, "answer_b": 0.0, "tie": TIE}


class Comparison(NamedTuple):
    """Each order gives 1 if the answer won, 0 if the baseline did, or a half."""

    shown_first: float
    shown_second: float
    reason: str

    @property
    def value(self) -> float:
        """Orders that disagree are a tie."""
        return self.shown_first if self.shown_first == self.shown_second else TIE


def compare(exhibit: Exhibit, ask: Ask, criterion: str = BETTER) -> Comparison:
    task = (
        f"Say which answer is better by this criterion: {criterion} Their order means nothing. "
        f'{GROUND_RULES} Reply in JSON, the reason first: {{"reason":"...","winner":"A" or "B" '
        'or "tie"}'
    )
    shared = exhibit.show(("instructions", "history", "question", "context", "reference"))

    def between(a: str, b: str) -> Opinion:
        data = "\n".join([shared, tagged("answer_a", a), tagged("answer_b", b)])
        return ask(Question(task, data.lstrip(), _SCHEMA, _read))

    answer, baseline = exhibit.interaction.output or "", exhibit.baseline or ""
    first, second = between(answer, baseline), between(baseline, answer)
    return Comparison(first.values[0], 1 - second.values[0], first.notes[0])


def tie_rate(scores: Sequence[Score]) -> float | None:
    ties = [float(score.value == TIE) for score in scores if score.judged]
    return mean(ties) if ties else None


class Pairwise(Method):
    unit = "case"

    def __init__(self, threshold: float, criterion: str) -> None:
        super().__init__(threshold)
        self._criterion = criterion

    def settle(self, exhibit: Exhibit) -> Score | None:
        if exhibit.baseline is None:
            return skipped("no baseline answer")
        if exhibit.baseline == exhibit.interaction.output:
            return self._graded(TIE, "a tie, as the answers are the same")
        return None

    def judge(self, exhibit: Exhibit, ask: Ask) -> Score:
        found = compare(exhibit, ask, self._criterion)
        if found.shown_first != found.shown_second:
            return self._graded(TIE, "a tie, as the two orders disagree")
        how = {1: "the answer (A) wins", 0: "the baseline (B) wins", TIE: "a tie"}[found.value]
        return self._graded(found.value, f"{how}: {found.reason}")


class PairwiseSettings(JudgedSettings):
    kind: Literal["pairwise"] = "pairwise"
    """The kind of scorer."""
    criterion: str = BETTER
    """What makes an answer the better one. A win is 1, a tie 0.5 and a loss 0."""

    def build(self, name: str) -> Pairwise:
        return Pairwise(self.threshold, self.criterion)


def _read(reply: Reply) -> Opinion:
    verdict = verdict_in(reply, "winner")
    return Opinion([choice(verdict["winner"], _WINNERS)], [words(verdict, "reason")])
