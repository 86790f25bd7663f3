"""The judges' part of the store: who waits for a verdict, and the sums behind the judged rates."""

from collections.abc import Collection, Mapping, Sequence

import msgspec
from msgspec import Struct

from exporters.drift.alert import DAY, HOUR, Rate
from exporters.judging.chooser import Odds
from exporters.judging.estimate import Sums, estimate
from exporters.store.database import Database, bulk, joined
from exporters.totals import Slice

Key = tuple[int, str, str, Slice]
"""An hour, a scorer, its version and a slice."""

_KEYS = ("hour", "scorer", "version", "dimension", "value")
_SUMMED = ", ".join(f"sum({name})" for name in Sums._fields)


class Job(Struct):
    """It holds no text: that is read when its turn comes, unless it has been erased by then."""

    trace_id: str
    scorer: str
    version: str
    queued: float
    stratum: int
    weight: float
    """The trace's own."""
    odds: Odds

    def key(self, slice_: Slice) -> Key:
        return hour_of(self.queued), self.scorer, self.version, slice_


class JudgedRate(Struct):
    scorer: str
    slice: dict[str, str]
    verdicts: int
    failures: Rate


def hour_of(time: float) -> int:
    return int(time // HOUR * HOUR)


class Queue:
    def __init__(self, database: Database) -> None:
        self._query = database.query

    def add(self, jobs: Sequence[Job]) -> None:
        if jobs:
            encoded = [msgspec.json.encode(job).decode() for job in jobs]
            self._query(
                f"INSERT INTO judge_queue FROM {bulk('id', 'scorer', 'job')}",
                _ids(jobs) | joined(job=encoded),
            )

    def first(self, scorer: str, limit: int) -> list[Job]:
        oldest = "SELECT job FROM judge_queue WHERE scorer = ? ORDER BY rowid LIMIT ?"
        rows = self._query(oldest, [scorer, limit])
        return [msgspec.json.decode(job, type=Job) for (job,) in rows]

    def remove(self, jobs: Sequence[Job]) -> None:
        if jobs:
            self._query(
                f"DELETE FROM judge_queue USING {bulk('id', 'scorer')} AS done"
                " WHERE trace_id = done.id AND judge_queue.scorer = done.scorer",
                _ids(jobs),
            )

    def keep_only(self, scorers: Collection[str]) -> None:
        unwanted = "DELETE FROM judge_queue WHERE NOT list_contains(?::TEXT[], scorer)"
        self._query(unwanted, [list(scorers)])

    def of(self, trace_id: str) -> list[str]:
        rows = self._query("SELECT scorer FROM judge_queue WHERE trace_id = ?", [trace_id])
        return [scorer for (scorer,) in rows]

    def count(self) -> dict[str, int]:
        return dict(self._query("SELECT scorer, count(*) FROM judge_queue GROUP BY 1"))


class JudgedRates:
    """Each batch appends its own rows, which `merge` later folds into one per key."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, sums: Mapping[Key, Sums]) -> None:
        if rows := [(*key[:3], *key[3], *each) for key, each in sums.items()]:
            names = (*_KEYS, *Sums._fields)
            columns = (list(map(str, column)) for column in zip(*rows, strict=True))
            values = joined(**dict(zip(names, columns, strict=True)))
            self._database.query(f"INSERT INTO judged_sums FROM {bulk(*names)}", values)

    def read(self, now: float) -> list[JudgedRate]:
        """Over the last day, by each scorer's latest version."""
        rows = self._database.query(
            f"SELECT scorer, dimension, value, {_SUMMED} FROM judged_sums WHERE hour > ?"
            " AND (scorer, version) IN (SELECT (scorer, arg_max(version, (hour, rowid)))"
            " FROM judged_sums WHERE forecast_verdicts > 0 GROUP BY scorer)"
            " GROUP BY ALL HAVING sum(judged) > 0 ORDER BY 1, 2, 3",
            [now - DAY],
        )
        return [
            JudgedRate(scorer, {dimension: value} if dimension else {}, round(sums[-1]), rate)
            for scorer, dimension, value, *sums in rows
            if (rate := estimate(Sums(*sums)))
        ]

    def merge(self, now: float) -> None:
        with self._database.transaction():
            self._database.query(f"""
                CREATE TEMP TABLE merged AS SELECT {", ".join(_KEYS)}, {_SUMMED} FROM judged_sums
                    WHERE hour > {now - DAY} GROUP BY {", ".join(_KEYS)} ORDER BY max(rowid);
                DELETE FROM judged_sums;
                INSERT INTO judged_sums FROM merged;
                DROP TABLE merged;
            """)


def _ids(jobs: Sequence[Job]) -> dict[str, str]:
    return joined(id=[job.trace_id for job in jobs], scorer=[job.scorer for job in jobs])
