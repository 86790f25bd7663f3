"""JSON as it arrives from the wild."""

import re
from typing import Any

from pydantic_core import from_json

# Whole escapes are matched in turn, so that the `u` after an escaped backslash is left alone.
_ESCAPE = re.compile(rb"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")


def parse_json(data: bytes | str, *, cut: bool = False) -> Any:
    """Parse, replacing half a surrogate pair. With `cut`, read as much as there is.

    Raises ValueError, also past 200 levels of nesting.
    """
    raw = data.encode() if isinstance(data, str) else data
    if b"\\ud" in raw or b"\\uD" in raw:
        raw = _ESCAPE.sub(lambda match: match[1] or rb"\ufffd", raw)
    return from_json(raw, allow_partial="trailing-strings" if cut else False)
