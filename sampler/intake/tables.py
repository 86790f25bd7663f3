"""Rows out of CSV, JSON Lines and Parquet files, gzipped or not."""

import csv
import gzip
import re
import shutil
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, AnyStr

from sampler.errors import UserError
from sampler.lenient_json import parse_json

Row = dict[str, Any]

MAX_RECORD_BYTES = 256 << 20
JSON_TYPES = (".json", ".jsonl", ".ndjson")
_LINES_BEFORE_HEADER = 30


def file_type(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def opened(path: Path, *, text: bool = True) -> Iterator[IO[Any]]:
    """Open for reading, turning whatever goes wrong with the file into a UserError."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    how = {"mode": "rt", "encoding": "utf-8-sig", "newline": ""} if text else {"mode": "rb"}
    try:
        with opener(path, **how) as file:
            yield file
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from None


def read_whole(file: IO[AnyStr], path: Path) -> AnyStr:
    return _within_limit(file.read(MAX_RECORD_BYTES + 1), path)


def _within_limit(record: AnyStr, path: Path) -> AnyStr:
    if len(record) > MAX_RECORD_BYTES:
        raise UserError(f"{path} holds a record of over {MAX_RECORD_BYTES >> 20} MiB: split it")
    return record


def _lines(file: IO[str], path: Path) -> Iterator[str]:
    while line := file.readline(MAX_RECORD_BYTES + 1):
        yield line if len(line) <= MAX_RECORD_BYTES else _within_limit(line, path)


@lru_cache(maxsize=4096)
def column_name(name: str) -> str:
    """`Trace ID`, `traceId` and `trace-id` are all `trace_id`."""
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()


def read_table(path: Path, required: Collection[str]) -> Iterator[tuple[int, Row]]:
    """Yield each row that is not empty, with its line number."""
    kind = file_type(path)
    if kind in (".csv", ".tsv"):
        return _read_csv(path, required)
    if kind in JSON_TYPES:
        return named_rows(path, read_json(path), required)
    if kind == ".parquet":
        return named_rows(path, _read_parquet(path), required)
    raise UserError(f"cannot tell the format of {path}: name it *.csv, *.jsonl or *.parquet")


def named_rows(
    path: Path, rows: Iterable[tuple[int, Row]], required: Collection[str]
) -> Iterator[tuple[int, Row]]:
    for line, row in rows:
        named = {column_name(key): value for key, value in row.items()}
        if missing := [name for name in required if name not in named]:
            raise UserError(f"{path}, line {line}: there is no {missing[0]!r} field")
        yield line, named


def read_json(path: Path) -> Iterator[tuple[int, Row]]:
    """Yield the objects of a file that holds one a line, or one document over many lines."""
    with opened(path) as file:
        filled = ((n, line) for n, line in enumerate(_lines(file, path), 1) if line.strip())
        for number, line in filled:
            if line.strip() in ("{", "[", "[{"):
                line += read_whole(file, path)
            try:
                value = parse_json(line)
            except ValueError as error:
                raise UserError(f"{path}, line {number}: not valid JSON ({error})") from None
            for item in value if isinstance(value, list) else [value]:
                if not isinstance(item, dict):
                    raise UserError(f"{path}, line {number}: expected a JSON object")
                if item:
                    yield number, item


def _read_csv(path: Path, required: Collection[str]) -> Iterator[tuple[int, Row]]:
    csv.field_size_limit(MAX_RECORD_BYTES)
    with opened(path) as file:
        lines = _lines(file, path)
        head = list(islice(lines, _LINES_BEFORE_HEADER))
        start, delimiter, names = _find_header(path, head, required)
        reader = csv.reader(
            chain(head[start:], lines), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        width = len(names)
        try:
            for cells in reader:
                if len(cells) != width or not cells[0].strip():
                    if not "".join(cells).strip():
                        continue
                    if len(cells) < width or "".join(cells[width:]).strip():
                        raise csv.Error(f"{len(cells)} cells under {width} column names")
                yield start + reader.line_num, dict(zip(names, cells))  # noqa: B905 - it is slower
        except csv.Error as error:
            raise UserError(f"{path}, line {start + reader.line_num}: {error}") from None


def _find_header(
    path: Path, head: list[str], required: Collection[str]
) -> tuple[int, str, list[str]]:
    """Return the line number, delimiter and names of the first line with every required column."""
    for number, line in enumerate(head, 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [column_name(cell) for cell in cells]
            if set(required) <= set(names):
                while not names[-1]:
                    names.pop()
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise UserError(f"{path}, line {number}: two columns are named {twice[0]!r}")
                return number, delimiter, names
    raise UserError(f"{path} has no header row with the columns {', '.join(required)}")


def _read_parquet(path: Path) -> Iterator[tuple[int, Row]]:
    import duckdb  # slow to import, and only Parquet needs it here

    # DuckDB needs a plain file. This one has no name, so raw rows never outlive the process.
    with opened(path, text=False) as file, tempfile.TemporaryFile() as plain:
        shutil.copyfileobj(file, plain)
        plain.flush()
        try:
            with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
                table = database.execute("FROM read_parquet(?)", [f"/dev/fd/{plain.fileno()}"])
                names = [column[0] for column in table.description]
                rows = chain.from_iterable(iter(lambda: table.fetchmany(2048), []))
                for number, row in enumerate(rows, 1):
                    yield number, dict(zip(names, row, strict=True))
        except duckdb.Error:
            raise UserError(f"{path} is not a readable Parquet file") from None
