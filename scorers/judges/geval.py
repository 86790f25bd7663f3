"""G-Eval: one criterion, steps derived from it, and a score weighted by token probabilities."""

import math
import re
from collections import Counter
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from scorers.judges.exhibit import GROUND_RULES, Exhibit, Part
from scorers.judges.method import JudgedSettings, Method, mean
from scorers.judges.question import (
    TEXT,
    Ask,
    NoVerdictError,
    Opinion,
    Question,
    Reply,
    Token,
    list_of,
    mark,
    record,
)
from scorers.judges.replies import UNREADABLE, list_in, number, verdict_in, words
from scorers.score import Score

EVERYTHING: tuple[Part, ...] = ("instructions", "history", "question", "context", "tools", "answer")

_DERIVE = (
    "Write 3 to 5 short steps by which a grader can check an assistant's answer against the "
    'criterion. Reply in JSON: {"steps":["..."]}'
)
_SCORE_KEY = re.compile(r'(?i)"score"\s*:\s*"?')
_LEAST_MASS = 0.5
"""If the scale's tokens have less probability together, the place was not a choice of score."""


def _rising(scale: tuple[int, int]) -> tuple[int, int]:
    if not 0 <= scale[0] < scale[1]:
        raise ValueError("should be the lowest score, 0 or more, and then the highest")
    return scale


Scale = Annotated[tuple[int, int], AfterValidator(_rising)]


class GEval(Method):
    def __init__(self, settings: "GEvalSettings") -> None:
        super().__init__(settings.threshold)
        self._settings = settings

    def judge(self, exhibit: Exhibit, ask: Ask) -> Score:
        settings, (low, high) = self._settings, self._settings.scale
        steps = settings.steps or ask(self._derivation()).notes
        listed = "\n".join(f"{n}. {step}" for n, step in enumerate(steps, 1))
        task = (
            f"Grade the answer on this criterion: {settings.criterion}\nSteps:\n{listed}\n"
            f'{GROUND_RULES} Reply in JSON, the reason first: {{"reason":"...","score":N}}, where '
            f"N is from {low} (worst) to {high} (best)."
        )
        schema = record(reason=TEXT, score=mark(low, high))
        question = Question(task, exhibit.show(settings.show), schema, self._read, logprobs=True)
        opinions = [ask(question)]
        if not opinions[0].values[1]:
            opinions += [ask(replace(question, sample=n)) for n in range(1, settings.samples)]
        score = mean([each.values[0] for each in opinions])
        nearest = min(opinions, key=lambda each: abs(each.values[0] - score))
        reason = f"{score:.3g} of {high}: {nearest.notes[0]}"
        return self._graded((score - low) / (high - low), reason)

    def _derivation(self) -> Question:
        schema = record(steps=list_of(TEXT))
        criterion = f"Criterion: {self._settings.criterion}"
        return Question(_DERIVE, criterion, schema, _read_steps, general=True)

    def _read(self, reply: Reply) -> Opinion:
        """The values are the score, and whether it is weighted."""
        verdict = verdict_in(reply, "score")
        stated = number(verdict["score"], *self._settings.scale)
        weighted = _expected(reply.tokens, stated, *self._settings.scale)
        values = [stated, 0] if weighted is None else [weighted, 1]
        return Opinion(values, [words(verdict, "reason", "reasoning", "explanation")])


class GEvalSettings(JudgedSettings):
    kind: Literal["geval"] = "geval"
    """The kind of scorer."""
    criterion: str = Field(min_length=1)
    """What a good answer is, in your words."""
    steps: list[str] = []
    """How to check it. By default the judge derives them, once."""
    scale: Scale = (1, 5)
    """The lowest and highest score. The value is the score's place between them, 0 to 1."""
    samples: int = Field(default=3, ge=1, le=20)
    """How many scores are averaged where the judge gives no token probabilities."""
    show: tuple[Part, ...] = Field(default=EVERYTHING, min_length=1)
    """What the judge sees. Less is cheaper."""

    def calls(self) -> Counter[str]:
        return Counter(dict.fromkeys(self.judge, self.runs * self.samples))

    def build(self, name: str) -> GEval:
        return GEval(self)


def _read_steps(reply: Reply) -> Opinion:
    steps = list_in(reply, "steps")
    if not (steps and all(isinstance(step, str) for step in steps)):
        raise NoVerdictError(UNREADABLE)
    return Opinion([], steps[:10])


def _expected(tokens: list[Token], stated: float, low: int, high: int) -> float | None:
    """The mean of the scale under the probabilities at the token that states the score."""
    token = _score_token(tokens)
    # Past 9, a digit may be a score or the start of one.
    if token is None or high > 9 or _whole(token.text) != stated or high == 1:
        return None
    chances = [
        (score, math.exp(min(logprob, 0)))
        for text, logprob in token.alternatives.items()
        if (score := _whole(text)) is not None and low <= score <= high
    ]
    mass = sum(chance for _, chance in chances)
    return sum(score * chance for score, chance in chances) / mass if mass >= _LEAST_MASS else None


def _score_token(tokens: list[Token]) -> Token | None:
    """Found by its place after the last key, since the reason may well hold digits."""
    keys = list(_SCORE_KEY.finditer("".join(token.text for token in tokens)))
    if not keys:
        return tokens[0] if len(tokens) == 1 else None
    end = 0
    for token in tokens:
        end += len(token.text)
        if end > keys[-1].end():
            return token
    return None


def _whole(text: str) -> int | None:
    digits = text.strip(' \n":,}')
    return int(digits) if len(digits) == 1 and digits in "0123456789" else None
