"""Scored interactions, and people's labels on them."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal

import msgspec
from msgspec.structs import replace

from exporters.store.database import Database, bulk, joined
from scorers.score import Scored

Subject = Literal["user_id", "session_id", "trace_id"]

_ENCODER = msgspec.json.Encoder()
_decode = msgspec.json.Decoder(Scored).decode
_PAGE = 20_000
_BACKFILLED_SECONDS = 86_400
_PIECE_CHARS = 6000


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
        outlines = [without_text(each) if each.interaction.sampled else each for each in batch]
        self._database.query(
            "INSERT INTO interactions SELECT $now, time, id, nullif(session, ''), nullif(who, ''),"
            f" outline FROM {bulk('time', 'id', 'session', 'who', 'outline')}",
            joined(
                time=[str(each.time) for each in interactions],
                id=[each.trace_id for each in interactions],
                session=[each.session_id or "" for each in interactions],
                who=[each.user_id or "" for each in interactions],
            )
            | {"now": now, "outline": _ENCODER.encode_lines(outlines)[:-1].decode()},
        )
        pairs = zip(batch, outlines, strict=True)
        self._add_texts([each for each, outline in pairs if each != outline], now)

    def _add_texts(self, batch: Sequence[Scored], now: float) -> None:
        rows = [
            (each.interaction.trace_id, str(part), text[start : start + _PIECE_CHARS])
            for each in batch
            for text in [_ENCODER.encode(each).decode()]
            for part, start in enumerate(range(0, len(text), _PIECE_CHARS))
        ]
        if rows:
            ids, parts, pieces = zip(*rows, strict=True)
            self._database.query(
                f"INSERT INTO texts SELECT $now, * FROM {bulk('id', 'part', 'piece')}",
                joined(id=ids, part=parts, piece=pieces) | {"now": now},
            )

    def rescore(self, batch: Sequence[Scored]) -> None:
        """Replace stored ones, which expire when they would have."""
        ids = joined(id=[each.interaction.trace_id for each in batch])
        theirs = f"WHERE trace_id IN {bulk('id')}"
        self._database.query(f"DELETE FROM texts {theirs}", ids)
        gone = f"DELETE FROM interactions {theirs} RETURNING trace_id, stored"
        stored = dict(self._database.query(gone, ids))
        for when, group in groupby(batch, key=lambda each: stored[each.interaction.trace_id]):
            self.add(list(group), when)

    def read(self, trace_ids: Sequence[str]) -> dict[str, Scored]:
        """With their text, by trace id."""
        wanted, ids = f"WHERE trace_id IN {bulk('id')}", joined(id=trace_ids)
        whole = dict(
            self._database.query(f"SELECT trace_id, outline FROM interactions {wanted}", ids)
        )
        pieces = self._database.query(
            f"SELECT trace_id, stored, part, piece FROM texts {wanted}", ids
        )
        # An id that the ledger has forgotten can be stored twice. The later one counts.
        for (trace_id, _), group in groupby(sorted(pieces), key=lambda row: row[:2]):
            whole[trace_id] = "".join(row[-1] for row in group)
        return {trace_id: _decode(text) for trace_id, text in whole.items()}

    def of(self, subject: Subject, value: str) -> list[Scored]:
        """The latest thousand, the oldest first."""
        latest = f"FROM interactions WHERE {subject} = ? ORDER BY time DESC LIMIT 1000"
        ids = [id_ for (id_,) in self._database.query(f"SELECT trace_id {latest}", [value])]
        return sorted(self.read(ids).values(), key=lambda each: each.interaction.time)

    def get(self, trace_id: str) -> Scored | None:
        return self.read([trace_id]).get(trace_id)

    def page(self, after: tuple[float, str]) -> list[Scored]:
        """The next ones by time and trace id, without their text."""
        rows = self._database.query(
            "SELECT outline FROM interactions WHERE time >= $1 AND (time > $1 OR trace_id > $2)"
            " ORDER BY time, trace_id LIMIT $3",
            [*after, _PAGE],
        )
        return [_decode(outline) for (outline,) in rows]

    def last_turns(self, after: float, until: float) -> list[Scored]:
        """Of the live sessions whose latest turn was stored in this time, without their text."""
        rows = self._database.query(
            "SELECT arg_max(outline, time) FROM interactions"
            " WHERE stored > $1 AND session_id IS NOT NULL AND time > stored - $3"
            " GROUP BY session_id HAVING max(stored) <= $2 LIMIT $4",
            [after, until, _BACKFILLED_SECONDS, _PAGE],
        )
        return [_decode(outline) for (outline,) in rows]

    def label(self, label: Label) -> None:
        """A person's newer label replaces their older one."""
        self._database.query(
            "DELETE FROM labels WHERE trace_id = ? AND scorer = ? AND labeller = ?",
            [label.trace_id, label.scorer, label.labeller],
        )
        values = list(msgspec.structs.astuple(label))
        self._database.query("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", values)

    def labels_for(self, scorer: str) -> dict[str, dict[str, bool]]:
        """By trace id and labeller, the newest first."""
        found: dict[str, dict[str, bool]] = {}
        newest = "SELECT trace_id, labeller, passed FROM labels WHERE scorer = ? ORDER BY time DESC"
        for trace_id, labeller, passed in self._database.query(newest, [scorer]):
            found.setdefault(trace_id, {})[labeller] = passed
        return found

    def labels(self, trace_id: str) -> list[Label]:
        rows = self._database.query("FROM labels WHERE trace_id = ? ORDER BY time", [trace_id])
        return [Label(*row) for row in rows]
