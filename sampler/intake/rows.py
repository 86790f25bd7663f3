"""Flat rows, each read as a trace of one model call."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar

from sampler.cells import is_blank, parse_count, parse_flag, parse_number, parse_time
from sampler.conventions.documents import read_documents
from sampler.conventions.messages import read_messages
from sampler.conventions.responses import finish_reason
from sampler.conventions.values import structure, word
from sampler.door import Door
from sampler.errors import UserError
from sampler.intake.tables import Row, column_name
from sampler.interaction import Message, ModelCall
from sampler.lenient_json import as_text
from sampler.step import Call, Content, Fragment, Kind, Step

T = TypeVar("T")

REQUIRED = ["output"]


class RowReader:
    def __init__(self, door: Door, slices: Mapping[str, Sequence[str]]) -> None:
        self.left_out = 0
        self._door = door
        self._slice_columns = {
            name: [name, *map(column_name, sources)] for name, sources in slices.items()
        }

    def fragments(self, path: Path, rows: Iterable[tuple[int, Row]]) -> Iterator[Fragment]:
        repeats: Counter[bytes] = Counter()
        for line, row in rows:
            if _has_no_text(row) and is_blank(row.get("time")) and is_blank(row.get("model")):
                self.left_out += 1  # a row of totals or units
                continue
            try:
                step = self._step(row)
            except ValueError as error:
                raise UserError(f"{path}, line {line}: {error}") from None
            yield Fragment(self._trace_id(row, repeats), 1.0, [step])

    def _trace_id(self, row: Row, repeats: Counter[bytes]) -> str:
        """A row with no id gets one from its content, so that reading it again finds it known."""
        if given := word(row.get("trace_id")):
            return self._door.scrubber.trace_id(given)
        digest = blake2b(repr(sorted(row.items())).encode(), digest_size=12).digest()
        repeats[digest] += 1
        return f"{digest.hex()}{repeats[digest]:08x}"

    def _step(self, row: Row) -> Step:
        def cell(name: str, parse: Callable[[Any], T]) -> T | None:
            try:
                return None if is_blank(row.get(name)) else parse(row[name])
            except ValueError as error:
                raise ValueError(f"{name} {error}") from None

        usage = ModelCall(
            word(row.get("model")),
            word(row.get("provider")),
            cell("input_tokens", parse_count),
            cell("cached_input_tokens", parse_count),
            cell("cache_write_tokens", parse_count),
            cell("output_tokens", parse_count),
        )
        start = int((cell("time", parse_time) or 0) * 1e9)
        step = Step(bytes(8), b"", Kind.MODEL, start, -1, content=_content(row))
        step.call = Call(usage, finish_reason=finish_reason(word(row.get("finish_reason"))))
        step.call.first_chunk_seconds = cell("first_chunk_seconds", parse_number)
        step.call.seconds = cell("latency", parse_number)
        step.error = cell("error", _error)
        step.session_id, step.user_id = word(row.get("session_id")), word(row.get("user_id"))
        step.slices = self._slices(row)
        self._door.check(step.content or Content(), {})
        self._door.scrubber.scrub(step)
        return step

    def _slices(self, row: Row) -> dict[str, str]:
        given = row["slices"] | row if isinstance(row.get("slices"), dict) else row
        found = (
            (name, next(filter(None, (word(given.get(column)) for column in columns)), None))
            for name, columns in self._slice_columns.items()
        )
        return {name: value for name, value in found if value and name != "model"}


def _has_no_text(row: Row) -> bool:
    """An empty answer is one only where there was a question, or no column for it."""
    return row.get("input") == "" and not row["output"] and not row.get("context")


def _error(value: object) -> str | None:
    """A flag, or the message."""
    try:
        return "" if parse_flag(value) else None
    except ValueError:
        return str(value)


def _content(row: Row) -> Content:
    asked, output, context = row.get("input"), row["output"], row.get("context")
    content = Content(prompt=read_messages(asked, "user") or [])
    if not content.prompt and asked not in (None, ""):
        content.prompt = [Message("user", as_text(asked))]
    if output is not None and not _has_no_text(row):
        content.reply = Message("assistant", as_text(output))
    # A CSV cell holds a list as JSON, or as Python prints it.
    listed, cut = structure(context)
    is_list = isinstance(listed, list) and not cut and all(isinstance(d, str) for d in listed)
    content.documents = read_documents(listed if is_list else context) or None
    return content
