"""JSON as it arrives from the wild."""

import re
from typing import Any

from pydantic_core import from_json, to_json

# Whole escapes are matched in turn, so that the `u` after an escaped backslash is left alone.
_ESCAPE = re.compile(rb"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")


def mend_surrogates(data: bytes) -> bytes:
    """Replace escapes for half a surrogate pair, which a cut in UTF-16 text leaves behind."""
    if b"\\ud" in data or b"\\uD" in data:
        return _ESCAPE.sub(lambda match: match[1] or rb"\ufffd", data)
    return data


def parse_json(data: bytes | str, *, cut: bool = False) -> Any:
    """With `cut`, read as much as there is. Raises ValueError, also past 200 levels of nesting."""
    raw = data.encode() if isinstance(data, str) else data
    return from_json(mend_surrogates(raw), allow_partial="trailing-strings" if cut else False)


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else to_json(value, serialize_unknown=True).decode()
