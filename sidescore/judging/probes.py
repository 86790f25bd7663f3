"""Probes for bias: changes that should move no verdict."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from msgspec import Struct, structs

from exporters.drift.alert import Rate
from scorers.judges.court import Court
from scorers.judges.exhibit import Exhibit
from scorers.judges.pairwise import BETTER, TIE, Comparison, compare
from scorers.judges.question import NoVerdictError
from scorers.score import Score
from sidescore.judging.batch import in_parallel

Scorer = Callable[[Sequence[Exhibit]], list[Score]]


class Shift(Struct):
    """What a change did to the scores."""

    count: int
    now_pass: int
    now_fail: int
    mean: float
    """The change in value."""
    margin: float
    """Two standard errors."""

    def __str__(self) -> str:
        bias = ", which is a bias" if abs(self.mean) > max(self.margin, 0.02) else ""
        return (
            f"the value moves by {self.mean:+.2f} (±{self.margin:.2f}){bias}; of {self.count:,}, "
            f"{self.now_pass} now pass and {self.now_fail} now fail"
        )


class Position(Struct):
    """What the judge did with pairs of answers that it saw in both orders."""

    pairs: int
    ties: int
    flipped: int
    """Those of the ties in which the two orders disagree."""
    first: Rate | None
    """How often a winner was the one shown first. It is a half without bias."""

    def __str__(self) -> str:
        said = f"of {self.pairs:,} pairs, {self.ties} tie, {self.flipped} as the orders disagree"
        if self.first is None:
            return said
        bias = "" if self.first.low <= TIE <= self.first.high else ", which is a bias"
        return f"{said}; the first shown wins {self.first}{bias}"


def length(scored: Sequence[tuple[Exhibit, Score]], score: Scorer) -> Shift | None:
    """Each answer is given twice: twice as long, with nothing new."""
    return _shift(
        [(_with(e, output="\n\n".join([e.interaction.output or ""] * 2)), s) for e, s in scored],
        score,
    )


def document_order(scored: Sequence[tuple[Exhibit, Score]], score: Scorer) -> Shift | None:
    several = [(e, s) for e, s in scored if len(e.interaction.documents) > 1]
    return _shift(
        [(_with(e, documents=e.interaction.documents[::-1]), s) for e, s in several], score
    )


def position(exhibits: Sequence[Exhibit], court: Court, scorer: str) -> Position | None:
    """An answer meets its baseline, or another answer to its question, or else itself."""
    settings = court.dockets[scorer].settings

    def compared(exhibit: Exhibit) -> Comparison | None:
        own = exhibit.interaction
        rivals = (
            each.interaction.output for each in exhibits if each.interaction.input == own.input
        )
        rival = exhibit.baseline or next((r for r in rivals if r != own.output), own.output)
        ask = court.asker(settings.judge[0], exhibit)
        try:
            return compare(
                replace(exhibit, baseline=rival), ask, getattr(settings, "criterion", BETTER)
            )
        except NoVerdictError:
            return None

    found = [each for each in in_parallel(court, compared, exhibits) if each]
    picks = [p for each in found for p in (each.shown_first, 1 - each.shown_second) if p != TIE]
    # A pair's two picks are not independent, so a pair counts once.
    first = Rate.of(statistics.fmean(picks), len(picks) / 2) if picks else None
    ties = sum(each.value == TIE for each in found)
    flipped = sum(each.shown_first != each.shown_second for each in found)
    return Position(len(found), ties, flipped, first) if found else None


def _with(exhibit: Exhibit, **changes: Any) -> Exhibit:
    return replace(exhibit, interaction=structs.replace(exhibit.interaction, **changes))


def _shift(changed: Sequence[tuple[Exhibit, Score]], score: Scorer) -> Shift | None:
    afterwards = score([exhibit for exhibit, _ in changed])
    pairs = [(was, now) for (_, was), now in zip(changed, afterwards, strict=True) if now.judged]
    if len(pairs) < 2:
        return None
    moves = [(now.value or 0) - (was.value or 0) for was, now in pairs]
    turned = [now.outcome for was, now in pairs if now.outcome != was.outcome]
    margin = 2 * statistics.stdev(moves) / len(moves) ** 0.5
    mean = statistics.fmean(moves)
    return Shift(len(pairs), turned.count("pass"), turned.count("fail"), mean, margin)
