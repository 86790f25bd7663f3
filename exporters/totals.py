"""Scores summed by slice: what the hourly rollups and the metrics both add up."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from scorers.score import Scored

OTHER = "other"
ALL = ("", "")

Slice = tuple[str, str]
"""A dimension and its value."""
Verdict = tuple[str, str, str]
"""A scorer, its version and an outcome."""
Totals = dict[Verdict, list[float]]
"""The number of scores, their weight, and the weighted sum of their values."""

_IDLE_SECONDS = 6 * 3600


class SliceCap:
    """Lets each dimension have so many values. One that falls idle makes room for a new one."""

    def __init__(self, max_values: int) -> None:
        self._max_values = max_values
        self._last_seen: dict[str, dict[str, float]] = defaultdict(dict)

    def slices(self, given: Mapping[str, str], now: float) -> list[Slice]:
        capped = [ALL]
        for dimension, value in given.items():
            seen = self._last_seen[dimension]
            if value in seen or len(seen) < self._max_values:
                seen[value] = now
            else:
                value = OTHER
            capped.append((dimension, value))
        return capped

    def expire(self, now: float) -> list[Slice]:
        """Only a full dimension gives values up, so that a quiet slice's counters go on."""
        idle = [
            (dimension, value)
            for dimension, seen in self._last_seen.items()
            if len(seen) >= self._max_values
            for value, last in seen.items()
            if now - last > _IDLE_SECONDS
        ]
        for dimension, value in idle:
            del self._last_seen[dimension][value]
        return idle


def by_slice(
    batch: Sequence[Scored], cap: SliceCap, now: float
) -> tuple[dict[Slice, list[Scored]], dict[Slice, Totals]]:
    """Each slice's members and totals. Those that share all their slices are summed only once."""
    alike: dict[tuple[Slice, ...], list[Scored]] = defaultdict(list)
    for scored in batch:
        alike[tuple(scored.interaction.slices.items())].append(scored)
    groups: dict[Slice, list[Scored]] = defaultdict(list)
    totals: dict[Slice, Totals] = defaultdict(_no_totals)
    for slices, members in alike.items():
        shared = _total(members).items()
        for each in cap.slices(dict(slices), now):
            groups[each] += members
            for verdict, (count, weight, weighted_sum) in shared:
                sums = totals[each][verdict]
                sums[0] += count
                sums[1] += weight
                sums[2] += weighted_sum
    return groups, totals


def _no_totals() -> Totals:
    return defaultdict(lambda: [0, 0.0, 0.0])


def _total(members: Sequence[Scored]) -> Totals:
    totals = _no_totals()
    for scored in members:
        for name, score in scored.scores.items():
            sums = totals[name, score.version, score.outcome]
            sums[0] += 1
            sums[1] += score.weight
            sums[2] += score.weight * (score.value or 0.0)
    return totals
