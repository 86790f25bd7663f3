"""Every judged scorer, with its judges: the entry point for all that wants a verdict."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from sampler.interaction import Interaction
from scorers.judges.client import Books, Judge
from scorers.judges.exhibit import Exhibit
from scorers.judges.families import shared_family
from scorers.judges.method import JudgedSettings, Method, mean, skipped
from scorers.judges.question import Ask, NoVerdictError, Opinion, Question, RestingError
from scorers.judges.settings import JudgeSettings
from scorers.score import Score

log = logging.getLogger(__name__)

_NO_BEARING = {"enabled", "when", "guide", "rate", "anchors", "anchor_hours", "idle_seconds"}
"""Settings that change no verdict."""
_MAX_MODELS = 1000
_LEARNING = 0.02


class Docket(NamedTuple):
    """One judged scorer."""

    settings: JudgedSettings
    method: Method
    version: str

    def covers(self, interaction: Interaction) -> bool:
        slices = interaction.slices
        return all(slices.get(name) in values for name, values in self.settings.when.items())


class Court:
    """Any number of threads may call it."""

    def __init__(
        self,
        scorers: Mapping[str, JudgedSettings],
        judges: Mapping[str, JudgeSettings],
        books: Books,
        redact: Callable[[str], str],
    ) -> None:
        used = {name for entry in scorers.values() for name in entry.calls()}
        self.judges = {name: Judge(name, judges[name], books, redact) for name in sorted(used)}
        self.dockets = {name: _docket(name, entry, judges) for name, entry in scorers.items()}
        self.calls: dict[str, Mapping[str, float]] = {
            n: each.calls() for n, each in scorers.items()
        }
        """By scorer and judge, the questions that a verdict has lately taken."""
        self.warnings: list[str] = []
        self._models: set[str] = set()

    @property
    def concurrency(self) -> int:
        return sum(judge.settings.concurrency for judge in self.judges.values())

    def score(self, name: str, exhibit: Exhibit, occasion: str = "") -> Score:
        """It never raises. A verdict is paid for once, or once for each `occasion`."""
        try:
            return self.hear(name, exhibit, occasion)
        except RestingError as error:
            return Score("error", reason=str(error), version=self.dockets[name].version)

    def hear(self, name: str, exhibit: Exhibit, occasion: str = "") -> Score:
        """As `score`, but it raises RestingError, for a caller that can come back later."""
        docket, interaction = self.dockets[name], exhibit.interaction
        try:
            if interaction.gap:
                score = skipped(interaction.gap.value)
            else:
                score = docket.method.settle(exhibit) or self._vote(name, exhibit, occasion)
        except RestingError:
            raise
        except Exception as error:  # its message could quote text
            score = Score("error", reason=f"the scorer raised {type(error).__name__}")
        return replace(score, version=docket.version)

    def asker(
        self, judge: str, about: Exhibit, run: str = "/0", asked: Counter[str] | None = None
    ) -> Ask:
        def ask(question: Question) -> Opinion:
            whom = question.judge or judge
            if asked is not None and not question.general:
                asked[whom] += 1
            return self.judges[whom].ask(question, about, run)

        return ask

    def meet(self, model: str | None) -> None:
        """Tell it a model that the app uses. Kinship with a judge is warned of once."""
        if model is None or model in self._models or len(self._models) > _MAX_MODELS:
            return
        self._models.add(model)
        for name in {name for docket in self.dockets.values() for name in docket.settings.judge}:
            if family := shared_family(self.judges[name].settings.model, model):
                warning = (
                    f"Judge {name} and the app are of one model family ({family}), so it may be "
                    "too kind: use another, or check it with `sidescore calibrate`"
                )
                if warning not in self.warnings:
                    self.warnings.append(warning)
                    log.warning("%s", warning)

    def close(self) -> None:
        for judge in self.judges.values():
            judge.close()

    def _vote(self, name: str, exhibit: Exhibit, occasion: str) -> Score:
        """A verdict needs more than half of all seats, and no vote is bought after it has them."""
        docket, asked = self.dockets[name], Counter[str]()
        seats = [(j, run) for run in range(docket.settings.runs) for j in docket.settings.judge]
        votes: list[Score] = []
        resting = None
        for judge, run in seats:
            ask = self.asker(judge, exhibit, f"{occasion}/{run}", asked)
            try:
                votes.append(docket.method.judge(exhibit, ask))
            except RestingError as error:
                resting = error
                continue
            except NoVerdictError as error:
                votes.append(Score(error.outcome, reason=str(error)))
            agreeing = [vote for vote in votes if vote.outcome == votes[-1].outcome]
            if 2 * len(agreeing) > len(seats):
                if votes[-1].judged:
                    usual = self.calls[name].items()
                    self.calls[name] = {j: n + _LEARNING * (asked[j] - n) for j, n in usual}
                return _as_one(agreeing, len(votes))
        if resting:
            raise resting
        lacking = Counter((vote.outcome, vote.reason) for vote in votes if not vote.judged)
        outcome, reason = lacking.most_common(1)[0][0]
        return Score(outcome, reason=reason)


def _as_one(agreeing: list[Score], votes: int) -> Score:
    first = agreeing[0]
    if votes == 1 or not first.judged:
        return first
    value = round(mean([vote.value or 0.0 for vote in agreeing]), 6)
    return replace(first, value=value, reason=f"{len(agreeing)} of {votes} votes; {first.reason}")


def _docket(name: str, entry: JudgedSettings, judges: Mapping[str, JudgeSettings]) -> Docket:
    method = entry.build(name)
    models = [(judges[judge].model, judges[judge].temperature) for judge in entry.calls()]
    described = repr((method.revision, entry.model_dump(exclude=_NO_BEARING), models))
    return Docket(entry, method, hashlib.sha256(described.encode()).hexdigest()[:8])
