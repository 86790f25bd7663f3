"""JSON as sentences."""

import ast
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

from scorers.text.sentences import split_sentences

_KEY_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})|_")
_TIME_KEY = re.compile(r"(?i)time|date|creat|updat|expir|_at$|eta|due")
_LONGEST_FIELD = 100
_MOST_FIELDS = 40
_LONGEST_LITERAL = 50_000


def parse_json(text: str) -> dict[str, Any] | list[Any] | None:
    """The object or array that the whole text is, or None."""
    if text.lstrip()[:1] not in ("{", "["):
        return None
    try:
        parsed: dict[str, Any] | list[Any] = msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return None
    return parsed


def parse_records(text: str) -> dict[str, Any] | list[Any] | None:
    """JSON, or the printed dict that Python frameworks give as a tool's result."""
    if not text.startswith(("{'", "[{'")) or len(text) > _LONGEST_LITERAL:
        return parse_json(text)
    try:
        return parse_json(msgspec.json.encode(ast.literal_eval(text)).decode())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def json_sentences(root: Any) -> Iterator[tuple[str, bool]]:
    """A record such as "order: A-5; gift wrap: false" for each object, and long strings as prose.

    The flag is true for a record.
    """
    pending = [("", root)]
    for title, node in pending:
        fields = [title] if title else []
        for key, value in _entries(node):
            name = _KEY_BREAK.sub(" ", key)
            if _is_field(value):
                fields.append(f"{name}: {_spelt(key, value)}" if name else _spelt(key, value))
            elif isinstance(value, list) and all(map(_is_field, value)):
                fields.append(f"{name}: {', '.join(_spelt(key, item) for item in value)}")
            elif not isinstance(value, str):
                pending.append((name or title, value))
            elif (inner := parse_json(value)) is not None:
                pending.append((name, inner))
            else:
                yield from ((sentence, False) for sentence in split_sentences(value))
        for start in range(0, len(fields), _MOST_FIELDS):
            yield "; ".join(fields[start : start + _MOST_FIELDS]), True


def _entries(node: Any) -> Iterator[tuple[str, Any]]:
    """A small object under a name, such as an item's options, is part of its parent's record."""
    if isinstance(node, list):
        yield from (("", item) for item in node)
        return
    for key, value in node.items():
        is_part = isinstance(value, dict) and 0 < len(value) <= 6 and key.replace("_", "").isalpha()
        if is_part and all(map(_is_field, value.values())):
            yield "", _KEY_BREAK.sub(" ", key)
            yield from value.items()
        else:
            yield key, value


def _is_field(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) <= _LONGEST_FIELD and not value.startswith(("{", '["', "[{"))
    return not value or not isinstance(value, dict | list)


def _spelt(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        seconds = value // 1000 if value > 10**12 else value
        if 10**9 < seconds < 3 * 10**9 and _TIME_KEY.search(key):
            return f"{value}, {datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M}"
        return str(value)
    return str(value or "none")
