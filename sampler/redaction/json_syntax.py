"""Keeps JSON valid when a number in it gives way to a placeholder."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from sampler.redaction.rewrite import Edit

_OPENING = re.compile(r'[{\[]\s*+(?:\\*+"|[-\d\[{]|true|false|null)')
_QUOTE = re.compile(r'(?<!\\)(\\*+)"')
_NUMBER = re.compile(r"-?\d++(?:\.\d++)?(?:[eE][-+]?\d++)?")
_SPACE = r"(?:\s|\\++[nrt])*+"
_BETWEEN_STRINGS = re.compile(
    rf"(?:{_SPACE}[,:\[\]{{}}]{_SPACE}(?:{_NUMBER.pattern}|true|false|null)?)*+"
)


def keeping_json_valid(text: str, edits: Iterable[Edit]) -> Iterator[Edit]:
    """No span holds a quote, so only one that lies between strings can break the syntax.

    There, each number that it touches is replaced whole, by a string.
    """
    opening = _OPENING.search(text)
    if not opening:
        yield from edits
        return
    syntax = _Syntax(text, opening.start())
    for start, end, placeholder in edits:
        syntax.advance(start)
        if start < opening.start() or end > syntax.end:
            yield start, end, placeholder
            continue
        for number in syntax.take_numbers(start, end):
            yield *number.span(), syntax.quote + placeholder + syntax.quote


class _Syntax:
    """Follows the quotes from left to right. JSON inside a JSON string is at depth 1."""

    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._quotes = _QUOTE.finditer(text, start)
        self._next = next(self._quotes, None)
        self._seen: Counter[int] = Counter()
        self._taken = self.end = 0
        self._enter(start, 0)

    def advance(self, position: int) -> None:
        last, depth = None, 0
        while self._next and self._next.end() <= position:
            last, self._next = self._next, next(self._quotes, None)
            # 0, 1 and 3 backslashes escape a quote 0, 1 and 2 times. Any more are the string's.
            escapes = len(last[1])
            depth = (escapes ^ (escapes + 1)).bit_length() - 1
            self._seen[depth] += 1
        if last is None:
            return
        if self._seen[depth] % 2 == 0:
            self._enter(last.end(), depth)
        elif _OPENING.match(self._text, last.end()):
            self._enter(last.end(), depth + 1)
        else:
            self.end = 0

    def take_numbers(self, start: int, end: int) -> Iterator[re.Match[str]]:
        while (
            number := _NUMBER.search(self._text, self._taken, self.end)
        ) and number.start() < end:
            self._taken = number.end()
            if number.end() > start:
                yield number

    def _enter(self, position: int, depth: int) -> None:
        stretch = _BETWEEN_STRINGS.match(self._text, position)
        assert stretch is not None
        self._taken, self.end = stretch.span()  # A stretch of punctuation and bare values.
        self.quote = "\\" * ((1 << depth) - 1) + '"'
