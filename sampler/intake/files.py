"""Traces out of files."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, groupby
from pathlib import Path

from sampler.assembly.trace import Trace
from sampler.door import Door
from sampler.errors import UserError
from sampler.intake.otlp import decode_unlabelled
from sampler.intake.refusals import Refusal
from sampler.intake.rows import REQUIRED, RowReader
from sampler.intake.tables import (
    JSON_TYPES,
    file_type,
    named_rows,
    opened,
    read_json,
    read_table,
    read_whole,
)
from sampler.lenient_json import as_text
from sampler.step import Fragment, decode_fragment, encode_fragment

_TABLE_TYPES = (".csv", ".tsv", ".parquet")


class FileReader:
    def __init__(self, door: Door, rows: RowReader) -> None:
        self._door = door
        self.rows = rows
        self.rejected: Counter[str] = Counter()
        self.spans = 0

    def traces(self, paths: Sequence[Path]) -> Iterator[Trace | None]:
        """Yield rows as they are read, and OTLP traces at the end, since any file may add to one.

        A None now and then marks progress while no trace is ready.
        """
        for path in paths:
            with opened(path):
                if file_type(path) not in (".pb", *JSON_TYPES, *_TABLE_TYPES):
                    kinds = "*.pb, *.json, *.jsonl, *.csv or *.parquet"
                    raise UserError(f"cannot tell the format of {path}: name it {kinds}")
        # An unnamed database stays in memory while it is small, and spills to a deleted file.
        with closing(sqlite3.connect("")) as waiting:
            waiting.execute("CREATE TABLE fragments (trace_id TEXT, is_echo, data BLOB)")
            for item in chain.from_iterable(map(self._read, paths)):
                if isinstance(item, Fragment):
                    yield Trace.of(item.trace_id, [item])
                else:
                    encoded = (
                        (each.trace_id, _is_echo(each), encode_fragment(each)) for each in item
                    )
                    waiting.executemany("INSERT INTO fragments VALUES (?, ?, ?)", encoded)
                    yield None
            yield from _assembled(waiting)

    def _read(self, path: Path) -> Iterator[Fragment | list[Fragment]]:
        """Yield a Fragment for each flat row, and a list for each OTLP request."""
        if file_type(path) == ".pb":
            with opened(path, text=False) as file:
                yield self._admit(read_whole(file, path), str(path))
        elif file_type(path) in _TABLE_TYPES:
            yield from self.rows.fragments(path, read_table(path, REQUIRED))
        elif first := next(objects := read_json(path), None):
            every = chain([first], objects)
            if first[1].keys() & {"resourceSpans", "resourceLogs", "resource_spans"}:
                for line, request in every:
                    yield self._admit(as_text(request).encode(), f"{path}, line {line}")
            else:
                yield from self.rows.fragments(path, named_rows(path, every, REQUIRED))

    def _admit(self, data: bytes, where: str) -> list[Fragment]:
        try:
            admitted = self._door.admit(decode_unlabelled(data))
        except Refusal as refusal:
            raise UserError(f"{where}: {refusal}") from None
        self.rejected += admitted.rejected
        self.spans += sum(len(fragment.steps) for fragment in admitted.fragments)
        return admitted.fragments


def _is_echo(fragment: Fragment) -> bool:
    return Trace.of(fragment.trace_id, [fragment]).is_echo


def _assembled(waiting: sqlite3.Connection) -> Iterable[Trace]:
    """In the order in which they first came, but echoes before all others."""
    waiting.execute("CREATE INDEX by_trace ON fragments (trace_id)")
    rows = waiting.execute(
        "SELECT trace_id, data FROM fragments JOIN ("
        " SELECT trace_id, min(is_echo) AS echo, min(rowid) AS first FROM fragments GROUP BY 1"
        ") USING (trace_id) ORDER BY echo DESC, first, fragments.rowid"
    )
    for trace_id, group in groupby(rows, key=lambda row: row[0]):
        yield Trace.of(trace_id, (decode_fragment(data) for _, data in group))
