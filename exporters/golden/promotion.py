"""Which failures are worth a person's review."""

import re
from collections.abc import Sequence
from hashlib import blake2b

from exporters.drift import Alert
from exporters.golden.cases import Case
from exporters.golden.settings import GoldenSettings
from sampler.redaction import PLACEHOLDER
from scorers.score import Score, Scored

_WORD = re.compile(r"\w+")


def candidates(
    batch: Sequence[Scored], settings: GoldenSettings, alerts: Sequence[Alert], now: float
) -> list[Case]:
    """One for each question that failed, with a count of how often."""
    found: dict[str, Case] = {}
    for scored in batch:
        scores = scored.scores
        if scored.interaction.output is None or _failed(scores.get("refusal")):
            continue
        if failed := [name for name in settings.scorers if _failed(scores.get(name))]:
            scorer = max(failed, key=lambda name: _certainty(scores[name]))
            id_ = _case_id(scorer, scored)
            certainty = _certainty(scores[scorer]) + _is_alerted(scorer, scored, alerts)
            new = Case(id_, "candidate", now, scorer, certainty, 0, scored)
            found.setdefault(id_, new).count += 1
    return list(found.values())


def _failed(score: Score | None) -> bool:
    return score is not None and score.outcome == "fail"


def _certainty(score: Score) -> float:
    """Hard evidence ranks above any low value."""
    return score.hard + 1 - min(1.0, score.value or 0.0)


def _is_alerted(scorer: str, scored: Scored, alerts: Sequence[Alert]) -> bool:
    """A failure in a slice that has dropped is more likely to be real."""
    slices = scored.interaction.slices.items()
    return any(a.page and a.scorer == scorer and a.slice.items() <= slices for a in alerts)


def _case_id(scorer: str, scored: Scored) -> str:
    """The same for one conversation, whatever its case, punctuation and personal details."""
    interaction = scored.interaction
    asked = [message.text for message in interaction.history if message.role == "user"]
    text = " ".join([*asked, interaction.input or interaction.output or ""])
    words = _WORD.findall(PLACEHOLDER.sub(r"\1", text).casefold())
    return blake2b(" ".join([scorer, *words]).encode(), digest_size=6).hexdigest()
