"""Past scores for a replay, out of a file or the store."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from exporters.drift.batch import FAILED, OUTCOMES, PASSED, UNSCORED, Batch, Scores
from exporters.drift.state import Array
from sampler.cells import is_blank, parse_flag, parse_number, parse_time
from sampler.errors import UserError
from sampler.intake.tables import JSON_TYPES, Row, column_name, file_type, read_table
from scorers.score import Scored

MAX_SCORES = 20_000_000
"""A file is held in memory, to be put in order of time."""
_CHUNK, _BATCH = 256, 65_536
_YEAR_2200 = 7_258_118_400

Rows = Iterator[tuple[int, Row]]


def stored_history(pages: Iterable[list[Scored]], dimensions: list[str] | None) -> Iterator[Batch]:
    seen: set[str] = set()
    for page in pages:
        batch = Batch.of(page, np.array([scored.interaction.time for scored in page]))
        seen.update(batch.labels)
        wanted = (name for name in batch.labels if dimensions is None or name in dimensions)
        yield batch._replace(labels={name: batch.labels[name] for name in wanted})
    if seen and (unknown := set(dimensions or ()) - seen):
        raise UserError(f"the store has no {min(unknown)!r} to slice by: {', '.join(sorted(seen))}")


def read_history(path: Path, dimensions: list[str] | None, since: float | None) -> Iterator[Batch]:
    """Read rows of one score each, or the lines that `sidescore score` prints."""
    rows = read_table(path, ["time"])
    head = list(islice(rows, _CHUNK))
    if not head:
        return
    first, rows = head[0][1], chain(head, rows)
    if file_type(path) in JSON_TYPES and isinstance(first.get("scores"), dict):
        if dimensions is None:
            slices = (row.get("slices") for _, row in head)
            dimensions = sorted(set().union(*(each for each in slices if isinstance(each, dict))))
        first, rows = {"scorer": None, "outcome": None}, _one_score_a_row(path, rows)
    dimensions = list(dict.fromkeys(dimensions or ()))
    columns = _read_columns(path, rows, _fields(path, first, dimensions), first)
    order = np.argsort(columns["time"], kind="stable")
    order = order[np.searchsorted(columns["time"][order], since or 0) :]
    for start in range(0, len(order), _BATCH):
        chosen = order[start : start + _BATCH]
        yield _batch({name: cells[chosen] for name, cells in columns.items()}, dimensions)


def _one_score_a_row(path: Path, rows: Rows) -> Rows:
    for line, row in rows:
        try:
            trace = row | {column_name(name): v for name, v in row.get("slices", {}).items()}
            for scorer, score in row["scores"].items():
                own = {name: score.get(name) for name in ("outcome", "value", "weight")}
                yield line, trace | own | {"scorer": scorer, "scorer_version": score.get("version")}
        except (AttributeError, KeyError):
            raise UserError(f"{path}, line {line}: not as `sidescore score` prints it") from None


class _Field(NamedTuple):
    column: str
    parse: Callable[[Any], Any]
    dtype: type = object
    required: bool = False


def _fields(path: Path, first: Row, dimensions: list[str]) -> dict[str, _Field]:
    if "scorer" not in first:
        raise UserError(f"{path} has no 'scorer' column")
    if not first.keys() & {"passed", "outcome"}:
        raise UserError(f"{path} has neither a 'passed' nor an 'outcome' column")
    verdict = ("passed", _passed) if "passed" in first else ("outcome", _outcome)
    repetitive = {
        "scorer": _Field("scorer", _scorer),
        "outcome": _Field(*verdict, np.uint8),
        "weight": _Field("weight", _weight, float),
        "version": _Field("scorer_version", _text),
        "error": _Field("error", lambda cell: not is_blank(cell) and parse_flag(cell), bool),
        **{f"by {name}": _Field(column_name(name), _label, required=True) for name in dimensions},
    }
    return {
        "time": _Field("time", parse_time, float),
        "value": _Field("value", lambda cell: 0 if is_blank(cell) else parse_number(cell), float),
        "id": _Field("trace_id", _text),
        "session": _Field("session_id", _session, np.int64),
        "user": _Field("user_id", _session, np.int64),
        # The cache also makes equal cells share one string.
        **{key: f._replace(parse=lru_cache(65_536)(f.parse)) for key, f in repetitive.items()},
    }


def _read_columns(
    path: Path, rows: Rows, fields: dict[str, _Field], first: Row
) -> dict[str, Array]:
    names = list(dict.fromkeys(field.column for field in fields.values()))
    if file_type(path) in JSON_TYPES:
        records = ((line, *map(row.get, names)) for line, row in rows)
    else:
        names = [name for name in names if name in first]
        pick = itemgetter(*names)
        records = ((line, *pick(row)) for line, row in rows)
    parts: dict[str, list[Array]] = defaultdict(list)
    lacking = {field.column for field in fields.values() if field.required}
    count = 0
    while chunk := list(islice(records, _CHUNK)):
        if (count := count + len(chunk)) > MAX_SCORES:
            raise UserError(f"{path} holds over {MAX_SCORES:,} scores: replay a part of it")
        lines, *columns = zip(*chunk, strict=True)
        given = {n: cells for n, cells in zip(names, columns, strict=True) if not _empty(cells)}
        lacking -= given.keys()
        for key, field in fields.items():
            parsed = _parse(path, lines, given.get(field.column, [None]), field)
            parts[key].append(parsed if field.column in given else parsed.repeat(len(chunk)))
    if lacking and count:
        raise UserError(f"{path} has no {min(lacking)!r} column to slice by")
    return {key: np.concatenate(parts.pop(key, [np.zeros(0)])) for key in fields}


def _empty(cells: Sequence[Any]) -> bool:
    return cells[0] is None and cells.count(None) == len(cells)


def _parse(path: Path, lines: Sequence[int], cells: Sequence[Any], field: _Field) -> Array:
    if field.parse is parse_time:
        with suppress(ValueError, TypeError):  # what programs write is read twice as fast this way
            moments = list(map(datetime.fromisoformat, cells))
            if None not in map(attrgetter("tzinfo"), moments):
                times = np.fromiter(map(datetime.timestamp, moments), float, len(moments))
                if times.min() >= 0 and times.max() < _YEAR_2200:
                    return times
    parsed: list[Any] = []
    try:
        parsed.extend(map(field.parse, cells))
    except (ValueError, TypeError) as error:
        why = error if isinstance(error, ValueError) else "is not a single value"
        raise UserError(f"{path}, line {lines[len(parsed)]}: {field.column} {why}") from None
    return np.fromiter(parsed, field.dtype, len(parsed))


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


def _label(cell: Any) -> str | None:
    return _text(cell) or None


def _scorer(cell: Any) -> str:
    if name := _text(cell):
        return name
    raise ValueError("is empty")


def _passed(cell: Any) -> int:
    return UNSCORED if is_blank(cell) else PASSED if parse_flag(cell) else FAILED


def _outcome(cell: Any) -> int:
    try:
        return OUTCOMES[_text(cell).lower()]
    except KeyError:
        raise ValueError(f"is none of {', '.join(OUTCOMES)}") from None


def _weight(cell: Any) -> float:
    weight = 1.0 if is_blank(cell) else parse_number(cell)
    if weight <= 0:
        raise ValueError("must be above zero")
    return weight


def _session(cell: Any) -> int:
    text = str(cell)
    return 0 if len(text) < 6 and is_blank(cell) else hash(text)


def _batch(columns: dict[str, Array], dimensions: list[str]) -> Batch:
    """Neighbouring rows are one trace if they have its id and its time."""
    ids, times, scorers = columns["id"], columns["time"], columns["scorer"].tolist()
    opens = np.ones(len(ids), bool)
    opens[1:] = (ids[1:] != ids[:-1]) | (ids[1:] == "") | (times[1:] != times[:-1])
    firsts = np.flatnonzero(opens)
    session = np.where(columns["session"], columns["session"], columns["user"])[firsts]
    panel = np.add.reduceat(np.fromiter(map(hash, scorers), np.int64), firsts)
    return Batch(
        times[firsts],
        ids[firsts].tolist(),
        np.where(session, session + panel, 0).tolist(),
        columns["error"][firsts],
        {name: columns[f"by {name}"][firsts].tolist() for name in sorted(dimensions)},
        Scores(
            np.cumsum(opens) - 1,
            scorers,
            columns["version"].tolist(),
            columns["outcome"],
            columns["weight"],
            columns["value"].tolist(),
        ),
    )
