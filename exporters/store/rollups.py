"""Hourly totals by slice: the history that outlives the interactions."""

from collections.abc import Mapping

from exporters.store.database import Database, bulk, joined
from exporters.totals import Slice, Totals

_KEYS = ("hour", "dimension", "value", "scorer", "version", "outcome")
_SUMS = ("scores", "weight", "weighted_sum")


class Rollups:
    """Each batch appends its own rows, which `merge` later folds into one per hour and key."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unmerged: set[int] = set()

    def add(self, hours: Mapping[int, Mapping[Slice, Totals]]) -> None:
        rows = [
            (hour, *slice_, *verdict, *sums)
            for hour, slices in hours.items()
            for slice_, totals in slices.items()
            for verdict, sums in totals.items()
        ]
        if rows:
            columns = (list(map(str, column)) for column in zip(*rows, strict=True))
            values = joined(**dict(zip(_KEYS + _SUMS, columns, strict=True)))
            self._database.query(f"INSERT INTO rollups FROM {bulk(*_KEYS, *_SUMS)}", values)
            self._unmerged.update(hours)

    def merge(self) -> None:
        if not self._unmerged:
            return
        span = f"hour BETWEEN {min(self._unmerged)} AND {max(self._unmerged)}"
        sums = ", ".join(f"sum({name})" for name in _SUMS)
        with self._database.transaction():
            self._database.query(f"""
                CREATE TEMP TABLE merged AS
                    SELECT {", ".join(_KEYS)}, {sums} FROM rollups WHERE {span} GROUP BY ALL;
                DELETE FROM rollups WHERE {span};
                INSERT INTO rollups FROM merged ORDER BY hour;
                DROP TABLE merged;
            """)
        self._unmerged.clear()
