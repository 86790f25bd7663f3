"""What leaves the store: by age, by size, and on request."""

import logging
from collections.abc import Sequence

from exporters.store.database import Database
from exporters.store.interactions import Subject
from exporters.store.settings import StoreSettings

log = logging.getLogger(__name__)

_DAY = 86_400
_LEAST_RESERVE = 60 << 20
_REWRITTEN_UP_TO = 256 << 20
_UNKEPT = (
    "trace_id NOT IN (SELECT trace_id FROM labels UNION ALL SELECT trace_id FROM cases)"
    " AND NOT list_contains($examples::TEXT[], trace_id)"
)


class Retention:
    """Cases' and labelled traces and open alerts' examples outlast every limit."""

    def __init__(self, database: Database, settings: StoreSettings) -> None:
        self._database = database
        self._settings = settings
        self._holds_expired_text = False
        self._rewritten = 0.0

    def expire(self, now: float, examples: Sequence[str]) -> None:
        query = self._database.query
        text = now - self._settings.text_days * _DAY
        history = now - self._settings.rollup_days * _DAY
        with self._database.transaction():
            query("DELETE FROM cases WHERE state = 'candidate' AND created < ?", [text])
            # A rejected case lets its text go, and stays so that it is not promoted again.
            query("UPDATE cases SET trace_id = '' WHERE state = 'rejected' AND created < ?", [text])
            gone = self._delete_interactions(text, examples)
            query("DELETE FROM ledger WHERE stored < ?", [min(text, history)])
            query("DELETE FROM rollups WHERE hour < ?", [history])
            query("DELETE FROM alerts WHERE time < ?", [history])
        self._holds_expired_text |= bool(gone)
        # A busy store soon overwrites what it deleted. A small one may never, but copies quickly.
        is_due = self._holds_expired_text and now - self._rewritten > _DAY
        if is_due and self._database.used_bytes() < _REWRITTEN_UP_TO:
            self._database.rewrite()
            self._holds_expired_text, self._rewritten = False, now

    def is_nearly_full(self, used_bytes: int) -> bool:
        """The rest of the limit is for the write-ahead log and a checkpoint's new blocks."""
        limit = self._settings.max_mib << 20
        return used_bytes > limit - max(limit // 5, _LEAST_RESERVE)

    def shrink(self, examples: Sequence[str]) -> None:
        """Drop the oldest tenth of the interactions until there is room, then of the history."""
        query = self._database.query
        for _ in range(30):
            if not self.is_nearly_full(self._database.used_bytes()):
                return
            oldest = f"SELECT quantile_disc(stored, 0.1) FROM interactions WHERE {_UNKEPT}"
            ((until,),) = query(oldest, {"examples": examples})
            with self._database.transaction():
                if until is not None:
                    self._delete_interactions(until, examples)
                self._trim("ledger", "position", keep=0 if until is None else 5)
                self._trim("rollups", "hour", keep=0 if until is None else 5)
            query("CHECKPOINT")
        log.warning("the store is over store.max_mib, and what is left in it must be kept")

    def forget(self, subject: Subject, value: str) -> tuple[int, int]:
        """Erase for real, and return how many interactions and cases that was."""
        query = self._database.query
        theirs = f"WHERE trace_id IN (SELECT trace_id FROM interactions WHERE {subject} = ?)"
        with self._database.transaction():
            tables = ("judge_queue", "labels", "texts", "cases", "interactions")
            *_, cases, interactions = (
                query(f"DELETE FROM {t} {theirs}", [value])[0][0] for t in tables
            )
        # Even if no row matched: theirs may have expired, and still lie in a free block.
        self._database.rewrite()
        return interactions, cases

    def _delete_interactions(self, until: float, examples: Sequence[str]) -> int:
        old, values = (
            f"WHERE stored <= $until AND {_UNKEPT}",
            {"until": until, "examples": examples},
        )
        self._database.query(f"DELETE FROM texts {old}", values)
        return int(self._database.query(f"DELETE FROM interactions {old}", values)[0][0])

    def _trim(self, table: str, age: str, keep: int) -> None:
        """Drop a table's oldest tenth if it has over `keep` rows for each interaction."""
        self._database.query(f"""
            DELETE FROM {table} WHERE {age} < (SELECT quantile_disc({age}, 0.1) FROM {table})
            AND (SELECT count(*) FROM {table}) > {keep} * (SELECT count(*) FROM interactions)
        """)
