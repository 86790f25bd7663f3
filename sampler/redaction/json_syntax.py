"""Keeps JSON valid when a number in it gives way to a placeholder."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from sampler.redaction.rewrite import Edit

_OPENING = re.compile(r'[{\[]\s*+(?:\\*+"|[-\d\[{]|true|false|null)')
_QUOTE = re.compile(r'(?<!\\)(\\*+)"')
_SPACE = r"(?:\s|\\++[nrt])*+"
_SCALAR = re.compile(rf"(?:-?\d++(?:\.\d++)?(?:[eE][-+]?\d++)?|true|false|null)(?={_SPACE}[,\]}}])")
_SCALAR_CHARACTERS = "0123456789.eE+-"
_BEFORE_SCALAR = re.compile(rf"[:,\[]{_SPACE}$|\s{{16}}$")
_LITERALS = ("true", "false", "null")


def keeping_json_valid(text: str, edits: Iterable[Edit]) -> Iterator[Edit]:
    """No span holds a quote, so only one that lies outside all strings can break the syntax."""
    opening = _OPENING.search(text)
    if not opening:
        yield from edits
        return
    strings, done = _Strings(text, opening.start()), 0
    for start, end, placeholder in edits:
        if start < done:
            continue
        lead = text[max(done, start - 64) : start]
        first = start - (len(lead) - len(lead.rstrip(_SCALAR_CHARACTERS)))
        scalar = _SCALAR.match(text, first) if first > opening.start() else None
        if (
            scalar
            and scalar.end() >= end
            and _BEFORE_SCALAR.search(text, max(0, first - 32), first)
            and (quote := strings.quote_at(first))
        ):
            if scalar[0] in _LITERALS:
                continue
            start, end, placeholder = first, scalar.end(), quote + placeholder + quote
        done = end
        yield start, end, placeholder


class _Strings:
    """Follows the quotes from left to right. JSON inside a JSON string is at depth 1."""

    def __init__(self, text: str, start: int) -> None:
        self._text, self._seen = text, start
        self._quotes: Counter[int] = Counter()
        self._depth = self._last_quote = 0

    def quote_at(self, position: int) -> str | None:
        """The quote that would open a string there, or None within a string of plain text."""
        for quote in _QUOTE.finditer(self._text, self._seen, position):
            # 0, 1 and 3 backslashes escape a quote 0, 1 and 2 times. Any more are the string's.
            escapes = len(quote[1])
            self._depth = (escapes ^ (escapes + 1)).bit_length() - 1
            self._quotes[self._depth] += 1
            self._last_quote = quote.end()
        self._seen = position
        inside = self._quotes[self._depth] % 2
        if inside and not _OPENING.match(self._text, self._last_quote, self._last_quote + 64):
            return None
        return "\\" * ((1 << self._depth + inside) - 1) + '"'
