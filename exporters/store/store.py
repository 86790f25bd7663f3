"""The store's tables, behind one connection."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from exporters.drift import Alert
from exporters.golden.cases import Cases
from exporters.judging.tables import JudgedRates, Queue
from exporters.store.database import Database
from exporters.store.interactions import Interactions
from exporters.store.ledger import Ledger
from exporters.store.retention import Retention
from exporters.store.rollups import Rollups
from exporters.store.settings import StoreSettings


class Store:
    def __init__(self, path: Path, settings: StoreSettings) -> None:
        self._database = database = Database(path)
        self.transaction = database.transaction
        self.used_bytes = database.used_bytes
        self.close = database.close
        self.ledger = Ledger(database)
        self.interactions = Interactions(database)
        self.rollups = Rollups(database)
        self.cases = Cases(database, self.interactions)
        self.judge_queue = Queue(database)
        self.judged_rates = JudgedRates(database)
        self.retention = Retention(database, settings)

    def load(self, name: str) -> bytes | None:
        rows = self._database.query("SELECT value FROM state WHERE name = ?", [name])
        return rows[0][0] if rows else None

    def save(self, name: str, value: bytes) -> None:
        self._database.query("DELETE FROM state WHERE name = ?", [name])
        self._database.query("INSERT INTO state VALUES (?, ?)", [name, value])

    def add_alerts(self, changes: Sequence[Alert]) -> None:
        for alert in changes:
            row = [alert.id, alert.time, msgspec.json.encode(alert).decode()]
            self._database.query("INSERT INTO alerts VALUES (?, ?, ?)", row)

    def alerts(self, limit: int) -> list[Alert]:
        """Each in its latest state, the newest first."""
        rows = self._database.query(
            "SELECT arg_max(alert, rowid) FROM alerts GROUP BY id ORDER BY max(time) DESC LIMIT ?",
            [limit],
        )
        return [msgspec.json.decode(alert, type=Alert) for (alert,) in rows]
