"""Which traces were closed, with which spans."""

from collections.abc import Sequence

from exporters.store.database import Database, bulk, joined
from exporters.store.records import SPAN_ID_BYTES, Closed, Earlier

HORIZON = 2_000_000
"""How many of the latest traces a resent span is checked against."""


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database
        ((self._position,),) = database.query("SELECT coalesce(max(position), 0) FROM ledger")

    def earlier(self, trace_ids: Sequence[str], *, recent: bool = True) -> dict[str, Earlier]:
        rows = self._database.query(
            f"SELECT id, span_ids, dropped, final FROM ledger JOIN {bulk('id')}"
            " ON trace_key = md5_number(id) WHERE position > $horizon ORDER BY position",
            joined(id=trace_ids) | {"horizon": self._position - HORIZON if recent else 0},
        )
        found: dict[str, Earlier] = {}
        for trace_id, ids, dropped, final in rows:
            earlier = found.setdefault(trace_id, Earlier())
            earlier.span_ids.update(
                ids[i : i + SPAN_ID_BYTES] for i in range(0, len(ids), SPAN_ID_BYTES)
            )
            if not earlier.final:
                earlier.dropped, earlier.final = dropped, final
        return found

    def add(self, batch: Sequence[Closed], now: float) -> None:
        self._position += len(batch)
        self._database.query(
            "INSERT INTO ledger SELECT $position, $now, md5_number(id), unhex(spans),"
            f" nullif(dropped, ''), final FROM {bulk('id', 'spans', 'dropped', 'final')}",
            joined(
                id=[each.trace_id for each in batch],
                spans=[each.span_ids.hex() for each in batch],
                dropped=[each.dropped or "" for each in batch],
                final=["t" if each.final else "f" for each in batch],
            )
            | {"position": self._position, "now": now},
        )
