"""Rubrics: the judge scores each criterion, and code does the sums."""

from functools import partial
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from sampler.settings import Settings
from scorers.judges.exhibit import GROUND_RULES, Exhibit, Part
from scorers.judges.geval import EVERYTHING, Scale
from scorers.judges.method import JudgedSettings, Method, skipped
from scorers.judges.question import TEXT, Ask, Opinion, Question, Reply, mark, record
from scorers.judges.ready import AGAINST_REFERENCE, READY, SCALE, Criterion, CriterionName, Ready
from scorers.judges.replies import number, verdict_in, words
from scorers.score import Score
from scorers.scorer import Strings

_LACKING = {
    "history": "the conversation has only one turn",
    "tools": "no tool was called",
    "reference": "no reference answer",
}


class RubricChoice(Settings, defer_build=True):
    rubric: Strings = []
    """Ready rubrics by name. The manual's page on judges lists them."""
    criteria: dict[CriterionName, Criterion] = {}
    """Your own criteria by name, beside those or in their place."""

    @field_validator("rubric")
    @classmethod
    def _known(cls, names: list[str]) -> list[str]:
        if not READY.keys() >= set(names):
            raise ValueError(f"should be among {', '.join(READY)}")
        return names

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.rubric and not self.criteria:
            raise ValueError("needs a ready `rubric`, or `criteria`")
        return self

    def merged(self, show: tuple[Part, ...] | None) -> Ready:
        chosen = [READY[name] for name in self.rubric]
        criteria = {name: each for ready in chosen for name, each in ready.criteria.items()}
        wanted = {part for ready in chosen for part in ready.show}
        wanted.update(EVERYTHING if self.criteria else ())
        order: tuple[Part, ...] = (*EVERYTHING, "reference")
        return Ready(
            criteria | self.criteria,
            show or tuple(part for part in order if part in wanted),
            next((ready.guide for ready in chosen if ready.guide), None),
            chosen[0].needs if len({ready.needs for ready in chosen}) == 1 else None,
        )


class SliceRubric(RubricChoice):
    when: dict[str, Strings] = Field(min_length=1)
    """The slice, as dimension: value or values."""


class Rubric(Method):
    def __init__(
        self,
        threshold: float,
        usual: Ready,
        scale: tuple[int, int] = SCALE,
        special: tuple[tuple[dict[str, list[str]], Ready], ...] = (),
    ) -> None:
        super().__init__(threshold)
        self.guide = usual.guide
        self._usual, self._scale, self._special = usual, scale, special

    def settle(self, exhibit: Exhibit) -> Score | None:
        needs = self._rubric_for(exhibit).needs
        if needs and not exhibit.show([needs]):
            return skipped(_LACKING.get(needs, f"no {needs} recorded"))
        return None

    def judge(self, exhibit: Exhibit, ask: Ask) -> Score:
        rubric, (low, high) = self._rubric_for(exhibit), self._scale
        criteria = rubric.criteria
        entry = record(evidence=TEXT, score=mark(low, high))
        schema = record(**dict.fromkeys(criteria, entry))
        read = partial(self._read, list(criteria))
        opinion = ask(Question(self._task(criteria), exhibit.show(rubric.show), schema, read))

        marks = dict(zip(criteria, opinion.values, strict=True))
        total = sum(each.weight * (marks[name] - low) for name, each in criteria.items())
        value = total / (high - low) / sum(each.weight for each in criteria.values())
        stopped = [name for name, each in criteria.items() if marks[name] < (each.at_least or low)]
        worst = min(stopped or marks, key=marks.__getitem__)
        listed = ", ".join(f"{name} {given:g}" for name, given in marks.items())
        stopper = f", and {worst} needs {criteria[worst].at_least:g}" if stopped else ""
        evidence = opinion.notes[list(criteria).index(worst)]
        score = self._graded(value, f"{listed} of {high}{stopper}: {evidence}")
        if stopped:
            score.outcome = "fail"
        return score

    def _rubric_for(self, exhibit: Exhibit) -> Ready:
        slices = exhibit.interaction.slices
        for when, rubric in self._special:
            if all(slices.get(dimension) in values for dimension, values in when.items()):
                return rubric
        return self._usual

    def _task(self, criteria: dict[str, Criterion]) -> str:
        lines = ["Grade the assistant on each criterion, from {} to {}.".format(*self._scale)]
        for name, criterion in criteria.items():
            anchors = "; ".join(
                f"{level} = {what}" for level, what in sorted(criterion.levels.items())
            )
            lines.append(f"- {name}: {criterion.description} {anchors}".rstrip())
        form = ",".join(f'"{name}":{{"evidence":"...","score":N}}' for name in criteria)
        lines.append(f"{GROUND_RULES} Give brief evidence before each score, in JSON: {{{form}}}")
        return "\n".join(lines)

    def _read(self, names: list[str], reply: Reply) -> Opinion:
        alone = ["score"] if len(names) == 1 else []
        verdict = verdict_in(reply, *names, "criteria", "scores", *alone)
        given = _by_name(verdict.get("criteria", verdict.get("scores"))) | verdict
        found = (given.get(name, verdict if alone else None) for name in names)
        entries = [each if isinstance(each, dict) else {"score": each} for each in found]
        return Opinion(
            [number(each.get("score"), *self._scale) for each in entries],
            [words(each, "evidence", "reason") for each in entries],
        )


class RubricSettings(RubricChoice, JudgedSettings):
    kind: Literal["rubric"] = "rubric"
    """The kind of scorer."""
    threshold: float = Field(default=0.6, ge=0, le=1)
    """The weighted mean of the criteria, from 0 to 1, fails below this."""
    scale: Scale = SCALE
    """The lowest and highest score of a criterion. Ready rubrics need the default."""
    show: tuple[Part, ...] | None = None
    """What the judge sees. By default, what the ready rubrics need, or all for your criteria."""
    slices: list[SliceRubric] = []
    """Other rubrics for some slices. The first that matches is used."""
    idle_seconds: float = Field(default=900, gt=0)
    """With the `conversation` rubric, a session is judged once it has been idle this long."""

    @model_validator(mode="after")
    def _on_the_scale(self) -> Self:
        choices: list[RubricChoice] = [self, *self.slices]
        for choice in choices:
            if choice.rubric and self.scale != SCALE:
                raise ValueError("cannot change the scale of a ready rubric")
            for name, each in choice.criteria.items():
                marks = [*each.levels, self.scale[0] if each.at_least is None else each.at_least]
                if not self.scale[0] <= min(marks) <= max(marks) <= self.scale[1]:
                    raise ValueError(f"has a level or stopper of {name} that is off the scale")
        return self

    def build(self, name: str) -> Rubric:
        special = tuple((each.when, each.merged(self.show)) for each in self.slices)
        method = Rubric(self.threshold, self.merged(self.show), self.scale, special)
        if "conversation" in self.rubric:
            method.unit, method.idle_seconds = "session", self.idle_seconds
        return method


class ReferenceSettings(JudgedSettings):
    kind: Literal["reference"] = "reference"
    """The kind of scorer."""
    threshold: float = Field(default=0.6, ge=0, le=1)
    """Less agreement with the reference answer, from 0 to 1, fails."""

    def build(self, name: str) -> Rubric:
        method = Rubric(self.threshold, AGAINST_REFERENCE)
        method.unit = "case"
        return method


def _by_name(entries: object) -> dict[str, Any]:
    """Criteria that the judge has wrapped, as a map or as a list."""
    if isinstance(entries, list):
        named = (each for each in entries if isinstance(each, dict))
        return {words(each, "name", "criterion").lower(): each for each in named}
    return entries if isinstance(entries, dict) else {}
