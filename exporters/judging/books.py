"""What each judge has cost, and the opinions that were paid for.

They are in SQLite, not the store, so that a judge's thread never waits for the store's lock, and
a command can share the running sidecar's budget.
"""

import sqlite3
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from exporters.store.interactions import Subject
from exporters.store.settings import StoreSettings
from sampler.errors import UserError
from scorers.judges.exhibit import Exhibit
from scorers.judges.question import Opinion
from scorers.judges.settings import JudgeSettings

DAY = 86_400
_MAX_OPINIONS = 100_000
_SCHEMA = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS spending (
        judge TEXT, day INTEGER, calls INTEGER DEFAULT 0, dollars REAL DEFAULT 0,
        max_calls INTEGER, max_dollars REAL, PRIMARY KEY (judge, day));
    CREATE TABLE IF NOT EXISTS opinions (
        key BLOB PRIMARY KEY, stored REAL, trace_id TEXT, session_id TEXT, user_id TEXT,
        opinion BLOB);
"""


class Spending(msgspec.Struct):
    """One judge's, in the present UTC day."""

    calls: int = 0
    dollars: float = 0
    """0 for a model with no price."""
    max_calls: int = 0
    max_dollars: float = 0

    def under(self, limits: JudgeSettings) -> "Spending":
        most = limits.max_calls_per_day, limits.max_dollars_per_day
        return Spending(self.calls, self.dollars, *most)

    @property
    def calls_left(self) -> float:
        """At the day's mean cost so far."""
        left: float = self.max_calls - self.calls
        if self.dollars > 1e-12:
            left = min(left, (self.max_dollars / self.dollars - 1) * self.calls)
        return max(left, 0)


class Books:
    """Any thread or process may use them. With no path, they last as long as the command."""

    def __init__(
        self, path: Path | None, store: StoreSettings, clock: Callable[[], float] = time.time
    ) -> None:
        self._path, self._store, self._clock = path, store, clock
        self._lock = threading.RLock()
        self._database = sqlite3.connect(
            path or ":memory:", timeout=30, isolation_level=None, check_same_thread=False
        )
        for statement in _SCHEMA.split(";"):
            self._run(statement)

    def reserve(self, judge: str, limits: JudgeSettings, dollars: float) -> int | None:
        """One statement checks and books, and it is on disk before the call is made."""
        day = self._today()
        most = limits.max_calls_per_day, limits.max_dollars_per_day
        self._run("INSERT OR IGNORE INTO spending VALUES (?, ?, 0, 0, ?, ?)", judge, day, *most)
        booked = self._run(
            "UPDATE spending SET calls = calls + 1, dollars = dollars + ?3, max_calls = ?4,"
            " max_dollars = ?5 WHERE judge = ?1 AND day = ?2 AND calls < ?4"
            " AND dollars + ?3 <= ?5 RETURNING day",
            *(judge, day, dollars, *most),
        )
        return day if booked else None

    def settle(self, judge: str, day: int, calls: int, dollars: float) -> None:
        if calls or dollars:
            self._run(
                "UPDATE spending SET calls = calls + ?, dollars = max(dollars + ?, 0)"
                " WHERE judge = ? AND day = ?",
                *(calls, dollars, judge, day),
            )

    def spending(self) -> dict[str, Spending]:
        columns = "judge, calls, dollars, max_calls, max_dollars"
        rows = self._run(f"SELECT {columns} FROM spending WHERE day = ?", self._today())
        return {judge: Spending(*rest) for judge, *rest in rows}

    def recall(self, key: bytes) -> Opinion | None:
        rows = self._run("SELECT opinion FROM opinions WHERE key = ?", key)
        return msgspec.json.decode(rows[0][0], type=Opinion) if rows else None

    def remember(self, key: bytes, opinion: Opinion, about: Exhibit | None) -> None:
        trace = about.interaction if about else None
        ids = (trace.trace_id, trace.session_id, trace.user_id) if trace else (None,) * 3
        if about and self._path and not self._store.keep_text:
            if not opinion.values and opinion.notes:
                return
            opinion = Opinion(opinion.values, [""] * len(opinion.notes))
        with self._lock:
            # The call may have been under way when its user was erased.
            if not (about and about.erased.is_set()):
                row = key, self._clock(), *ids, msgspec.json.encode(opinion)
                self._run("INSERT OR REPLACE INTO opinions VALUES (?, ?, ?, ?, ?, ?)", *row)

    def forget(self, subject: Subject, value: str) -> None:
        """Mark the exhibits that are under way as erased first."""
        self._run(f"DELETE FROM opinions WHERE {subject} = ?", value)

    def expire(self) -> None:
        """What quotes no trace stays: new G-Eval steps would change the verdicts."""
        self._run(
            "DELETE FROM opinions WHERE trace_id NOT NULL"
            " AND (stored < ? OR rowid <= (SELECT max(rowid) FROM opinions) - ?)",
            *(self._clock() - self._store.text_days * DAY, _MAX_OPINIONS),
        )
        self._run("DELETE FROM spending WHERE day < ?", self._today() - self._store.rollup_days)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _today(self) -> int:
        return int(self._clock() // DAY)

    def _run(self, sql: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise UserError(f"cannot use {self._path}: {error}") from None
