"""Every configured scorer, run as one."""

import hashlib
import logging
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgspec

from sampler.interaction import Gap, Interaction, RawCheck
from scorers.score import Score
from scorers.scorer import Scorer, ScorerSettings, TextScorer, TraceScorer
from scorers.settings import ScorersSettings
from scorers.text.reading import Reading

_log = logging.getLogger(__name__)
_S = TypeVar("_S", bound=Scorer)


class _Seat(NamedTuple, Generic[_S]):
    name: str
    scorer: _S
    when: dict[str, list[str]]
    version: str


class Panel:
    """Call `score` from one thread. The raw checks may be called from any."""

    def __init__(self, settings: ScorersSettings) -> None:
        self.versions: dict[str, str] = {}
        self.raw_checks: dict[str, RawCheck] = {}
        self._for_all: list[_Seat[TraceScorer]] = []
        self._for_sampled: list[_Seat[TextScorer]] = []
        self._scorers: list[Scorer] = []
        self._reported: set[tuple[str, type]] = set()
        for name, entry in settings.active().items():
            scorer = entry.build(name)
            self._scorers.append(scorer)
            version = self.versions[name] = _version(entry, scorer)
            if scorer.raw_check:
                self.raw_checks[name] = scorer.raw_check
            if isinstance(scorer, TraceScorer):
                self._for_all.append(_Seat(name, scorer, entry.when, version))
            elif isinstance(scorer, TextScorer):
                self._for_sampled.append(_Seat(name, scorer, entry.when, version))

    def score(self, interaction: Interaction) -> dict[str, Score]:
        """Each scorer's Score by name. It never raises: a scorer that does gives `error`."""
        scores = {} if interaction.gap is Gap.NOT_SAMPLED else self._score_text(interaction)
        for name, scorer, when, version in self._for_all:
            if when and not _selects(when, interaction):
                continue
            try:
                score = scorer.score(interaction)
            except Exception as error:
                score = self._crashed(name, error)
            score.version = version
            scores[name] = score
        return scores

    def close(self) -> None:
        for scorer in self._scorers:
            scorer.close()

    def _score_text(self, interaction: Interaction) -> dict[str, Score]:
        reading = Reading(interaction)
        scores = {}
        for name, scorer, when, version in self._for_sampled:
            if when and not _selects(when, interaction):
                continue
            try:
                if interaction.gap and scorer.needs_answer(interaction):
                    score = Score("skipped", reason=interaction.gap.value)
                else:
                    score = scorer.score(reading)
            except Exception as error:
                score = self._crashed(name, error)
            score.version = version
            score.weight = interaction.weight
            scores[name] = score
        return scores

    def _crashed(self, name: str, error: Exception) -> Score:
        # The message may quote text, so only the type is told.
        kind = type(error)
        if (name, kind) not in self._reported:
            self._reported.add((name, kind))
            _log.warning("scorer %s raised %s; further ones are only counted", name, kind.__name__)
        return Score("error", reason=f"the scorer raised {kind.__name__}")


def _selects(when: dict[str, list[str]], interaction: Interaction) -> bool:
    return all(interaction.slices.get(dimension) in values for dimension, values in when.items())


def _version(entry: ScorerSettings, scorer: Scorer) -> str:
    """Files count by content, so moving the config starts no baseline afresh."""
    chosen = entry.model_dump(exclude={"enabled", "when"})
    described = msgspec.json.encode(
        [scorer.revision, chosen], enc_hook=lambda v: "" if isinstance(v, Path) else str(v)
    )
    digest = hashlib.sha256(described)
    for path in scorer.files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:8]
