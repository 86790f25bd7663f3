"""All-time counts of what came in and what became of it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from exporters.store.records import Closed
from scorers.score import Score

_MAX_REASONS = 30

Table = dict[str, dict[str, int]]


class Counts(Struct):
    spans: int = 0
    """Spans and log records, each counted once."""
    late_spans: int = 0
    """Those that came after their trace was scored."""
    interactions: int = 0
    unscored: dict[str, int] = {}
    """Interactions whose text was not scored, by reason."""
    dropped: dict[str, int] = {}
    """Traces that are no interaction, by reason."""
    scores: Table = {}
    """By scorer and outcome."""
    reasons: Table = {}
    """For skips and errors, by scorer and reason."""
    rejected: Table = {}
    """Requests, spans and Kafka records that intake turned away, by reason."""
    last_arrival: float | None = None

    def add(self, batch: Sequence[Closed]) -> None:
        verdicts: Counter[tuple[str, str, str | None]] = Counter()
        for closed in batch:
            self.spans += closed.spans
            if closed.scored:
                self.interactions += 1
                if gap := closed.scored.interaction.gap:
                    _bump(self.unscored, gap.value)
                for name, score in closed.scored.scores.items():
                    verdicts[name, score.outcome, None if score.judged else score.reason] += 1
            elif closed.dropped:
                _bump(self.dropped, closed.dropped)
            else:
                self.late_spans += closed.spans
        for verdict, count in verdicts.items():
            self._count(*verdict, count)

    def add_late(self, scorer: str, scores: Sequence[Score]) -> None:
        """A judge's, for interactions that are counted already."""
        for score in scores:
            self._count(scorer, score.outcome, None if score.judged else score.reason, 1)

    def _count(self, scorer: str, outcome: str, reason: str | None, count: int) -> None:
        _bump(self.scores.setdefault(scorer, {}), outcome, count)
        if reason:
            _bump(self.reasons.setdefault(scorer, {}), reason, count)

    def add_rejected(self, losses: Mapping[tuple[str, str], int]) -> None:
        for (what, reason), count in losses.items():
            _bump(self.rejected.setdefault(what, {}), reason, count)


def _bump(counts: dict[str, int], key: str, by: int = 1) -> None:
    if key not in counts and len(counts) >= _MAX_REASONS:
        key = "other reasons"
    counts[key] = counts.get(key, 0) + by
