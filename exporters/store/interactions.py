"""Scored interactions, and people's labels on them."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from exporters.store.database import Database, bulk, joined
from scorers.score import Scored

Subject = Literal["user_id", "session_id", "trace_id"]

decode_scored = msgspec.json.Decoder(Scored).decode
_PAGE = 20_000


class Label(msgspec.Struct):
    time: float
    trace_id: str
    scorer: str
    passed: bool
    labeller: str


def without_text(scored: Scored) -> Scored:
    """A failure's reason goes too, since it may quote the answer."""
    interaction = replace(
        scored.interaction,
        input=None,
        output=None,
        instructions=None,
        error_message=None,
        history=[],
        documents=[],
        tools=[],
        faults={},
    )
    scores = {
        name: replace(score, reason=None, findings=()) if score.judged else score
        for name, score in scored.scores.items()
    }
    return Scored(interaction, scores)


class Interactions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, batch: Sequence[Scored], now: float) -> None:
        interactions = [each.interaction for each in batch]
        self._database.query(
            "INSERT INTO interactions SELECT $now, time, id, nullif(session, ''), nullif(who, ''),"
            f" scored FROM {bulk('time', 'id', 'session', 'who', 'scored')}",
            joined(
                time=[str(each.time) for each in interactions],
                id=[each.trace_id for each in interactions],
                session=[each.session_id or "" for each in interactions],
                who=[each.user_id or "" for each in interactions],
            )
            | {"now": now, "scored": msgspec.json.Encoder().encode_lines(batch)[:-1].decode()},
        )

    def of(self, subject: Subject, value: str) -> list[Scored]:
        """The latest thousand, the oldest first."""
        latest = f"FROM interactions WHERE {subject} = ? ORDER BY time DESC LIMIT 1000"
        rows = self._database.query(f"SELECT scored {latest}", [value])
        return [decode_scored(scored) for (scored,) in reversed(rows)]

    def get(self, trace_id: str) -> Scored | None:
        return next(iter(self.of("trace_id", trace_id)), None)

    def page(self, after: tuple[float, str]) -> list[Scored]:
        """The next ones by time and trace id, without their text."""
        rows = self._database.query(
            "SELECT scored FROM interactions WHERE rowid IN (SELECT rowid FROM interactions"
            " WHERE time >= $1 AND (time > $1 OR trace_id > $2) ORDER BY time, trace_id LIMIT $3)",
            [*after, _PAGE],
        )
        page = [without_text(decode_scored(scored)) for (scored,) in rows]
        return sorted(page, key=lambda each: (each.interaction.time, each.interaction.trace_id))

    def label(self, label: Label) -> None:
        """A person's newer label replaces their older one."""
        self._database.query(
            "DELETE FROM labels WHERE trace_id = ? AND scorer = ? AND labeller = ?",
            [label.trace_id, label.scorer, label.labeller],
        )
        values = list(msgspec.structs.astuple(label))
        self._database.query("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", values)

    def labels(self, trace_id: str) -> list[Label]:
        rows = self._database.query("FROM labels WHERE trace_id = ? ORDER BY time", [trace_id])
        return [Label(*row) for row in rows]
