"""The stored cases. Each names an interaction, which is kept for as long as it is."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from exporters.store.database import Database, bulk, joined
from exporters.store.interactions import Interactions
from sampler.errors import UserError
from scorers.score import Scored

State = Literal["candidate", "accepted", "rejected"]

_DAY = 86_400


class Case(msgspec.Struct):
    id: str
    state: State
    created: float
    scorer: str
    """The scorer that failed it."""
    certainty: float
    count: int
    """How many failures it stands for."""
    scored: Scored


class Cases:
    def __init__(self, database: Database, interactions: Interactions) -> None:
        self._interactions = interactions
        self._database = database

    def promote(self, found: Sequence[Case], daily_limit: int, now: float) -> None:
        """A known case's count rises. New ones compete for the day's places, by certainty."""
        query = self._database.query
        known = query(
            "UPDATE cases SET count = count + more::BIGINT,"
            " certainty = greatest(certainty, sure::DOUBLE)"
            f" FROM {bulk('id', 'more', 'sure')} AS seen WHERE cases.id = seen.id RETURNING id",
            joined(
                id=[case.id for case in found],
                more=[str(case.count) for case in found],
                sure=[str(case.certainty) for case in found],
            ),
        )
        today = {"today": now - now % _DAY}
        queue = "FROM cases WHERE state = 'candidate' AND created >= $today"
        ((waiting, weakest),) = query(f"SELECT count(*), min(certainty) {queue}", today)
        bar = weakest if waiting >= daily_limit else -1
        new = [case for case in found if (case.id,) not in known and case.certainty > bar]
        if not new:
            return
        best = sorted(new, key=lambda case: -case.certainty)[:daily_limit]
        rows = ", ".join(["(?, ?, ?, ?, ?, ?, ?)"] * len(best))
        query(f"INSERT INTO cases VALUES {rows}", [value for case in best for value in _row(case)])
        beyond = f"SELECT id {queue} ORDER BY certainty DESC, created OFFSET {daily_limit}"
        query(f"DELETE FROM cases WHERE id IN ({beyond})", today)

    def read(self, states: Sequence[State]) -> list[Case]:
        """The most certain first."""
        rows = self._database.query(
            "FROM cases WHERE list_contains(?, state) AND trace_id != ''"
            " ORDER BY certainty DESC, count DESC, id",
            [states],
        )
        scored = self._interactions.read([row[-1] for row in rows])
        return [msgspec.structs.replace(Case(*row), scored=scored[row[-1]]) for row in rows]

    def traces(self) -> set[str]:
        return {trace_id for (trace_id,) in self._database.query("SELECT trace_id FROM cases")}

    def count(self) -> dict[str, int]:
        return dict(self._database.query("SELECT state, count(*) FROM cases GROUP BY 1 ORDER BY 1"))

    def review(self, case_id: str, state: State) -> None:
        update = "UPDATE cases SET state = ? WHERE id = ? AND trace_id != ''"
        if not self._database.query(update, [state, case_id])[0][0]:
            raise UserError(f"there is no case {case_id}: `sidescore golden list` shows them")


def _row(case: Case) -> list[object]:
    return [*msgspec.structs.astuple(case)[:-1], case.scored.interaction.trace_id]
