"""Redacted fragments on disk, from their acknowledgement until their trace is stored.

It is apart from the store, so that no query or checkpoint there delays an acknowledgement, and
it is SQLite, which overwrites what it deletes.
"""

import sqlite3
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from sampler.assembly.assembler import Assembler, AssemblySettings
from sampler.errors import UserError
from sampler.step import Fragment, encode_fragment

_FORMAT = 1


class Spool:
    def __init__(self, path: Path, settings: AssemblySettings) -> None:
        self.assembler: Assembler[int] = Assembler(settings)
        self._lock = threading.Lock()
        self._released: list[int] = []
        try:
            self._database = sqlite3.connect(path, check_same_thread=False)
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version > _FORMAT:
                raise UserError(f"{path} was written by a newer sidescore: upgrade to open it")
            self._database.executescript("""
                PRAGMA page_size = 16384;
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = FULL;
                PRAGMA secure_delete = ON;
                CREATE TABLE IF NOT EXISTS fragments (
                    id INTEGER PRIMARY KEY, trace_id TEXT NOT NULL, data BLOB NOT NULL);
            """)
            if not version:
                self._database.execute(f"PRAGMA user_version = {_FORMAT}")
            held = self._database.execute("SELECT trace_id, data, id FROM fragments").fetchall()
        except sqlite3.Error as error:
            raise UserError(f"cannot open {path}: {error}") from None
        self._next_id = held[-1][2] + 1 if held else 1
        # They wait afresh, because senders may still be retrying the rest of their spans.
        self.assembler.add(held, self.now())

    def now(self) -> float:
        return time.monotonic()

    def append(self, fragments: Sequence[Fragment]) -> None:
        """Return once they are on disk. Raises sqlite3.Error if it is full."""
        with self._lock:
            numbered = enumerate(fragments, self._next_id)
            rows = [(each.trace_id, encode_fragment(each), id_) for id_, each in numbered]
            self._next_id += len(rows)
            with self._database:
                insert = "INSERT INTO fragments (trace_id, data, id) VALUES (?, ?, ?)"
                self._database.executemany(insert, rows)
            self.assembler.add(rows, self.now())

    def release(self, receipts: list[int]) -> None:
        with self._lock:
            self._released += receipts  # kept for the next try if the disk is full
            with self._database:
                self._database.executemany(
                    "DELETE FROM fragments WHERE id = ?", zip(self._released)
                )
            self._released = []
            # The write-ahead log still holds the deleted text.
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._database.close()
