"""Scored traces as columns: the one form that the live path and a replay both feed in."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple, Self

import numpy as np

from exporters.drift.state import Array
from scorers.score import Scored

PASSED, FAILED, UNSCORED = range(3)
OUTCOMES = {"pass": PASSED, "fail": FAILED, "skipped": UNSCORED, "error": UNSCORED}


class Scores(NamedTuple):
    trace: Array
    """Places among the traces, in order."""
    scorer: list[str]
    version: list[str]
    outcome: Array
    weight: Array
    value: Sequence[float | None]


class Batch(NamedTuple):
    """By trace, in order of arrival."""

    times: Array
    ids: list[str]
    sessions: list[int]
    """Hashes of the session and the set of scorers, or 0. Unsampled traces thus take no turns
    from sampled ones."""
    error: Array
    labels: dict[str, list[str | None]]
    scores: Scores

    @classmethod
    def of(cls, batch: Sequence[Scored], times: Array) -> Self:
        traces = [scored.interaction for scored in batch]
        labels = [trace.slices for trace in traces]
        tables = [scored.scores for scored in batch]
        scores = list(chain.from_iterable(map(dict.values, tables)))
        return cls(
            times,
            [trace.trace_id for trace in traces],
            [
                hash((session, *table)) if (session := trace.session_id or trace.user_id) else 0
                for trace, table in zip(traces, tables, strict=True)
            ],
            np.array([trace.error for trace in traces], bool),
            {
                name: list(map(dict.get, labels, repeat(name)))
                for name in sorted(set().union(*labels))
            },
            Scores(
                np.repeat(np.arange(len(batch)), list(map(len, tables))),
                list(chain.from_iterable(tables)),
                [score.version for score in scores],
                np.frombuffer(bytes([OUTCOMES[score.outcome] for score in scores]), np.uint8),
                np.array([score.weight for score in scores], float),
                [score.value for score in scores],
            ),
        )

    def part(self, traces: slice) -> Self:
        if traces.stop - traces.start == len(self.times):
            return self
        own = slice(*np.searchsorted(self.scores.trace, [traces.start, traces.stop]))
        scores = Scores._make(column[own] for column in self.scores)
        return type(self)(
            self.times[traces],
            self.ids[traces],
            self.sessions[traces],
            self.error[traces],
            {name: values[traces] for name, values in self.labels.items()},
            scores._replace(trace=scores.trace - traces.start),
        )
