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
_LITERALS = ("true", "false", "null")


def keeping_json_valid(text: str, edits: Iterable[Edit]) -> Iterator[Edit]:
    """No span holds a quote, so only one that lies outside all strings can break the syntax."""
    opening = _OPENING.search(text)
    if not opening:
        yield from edits
        return
    quotes: Counter[int] = Counter()  # By depth: JSON inside a JSON string is at depth 1.
    depth, seen, done = 0, opening.start(), 0
    for start, end, placeholder in edits:
        if start < done:
            continue
        lead = text[max(done, start - 64) : start]
        first = start - (len(lead) - len(lead.rstrip(_SCALAR_CHARACTERS)))
        scalar = _SCALAR.match(text, first) if first > opening.start() else None
        if scalar and scalar.end() >= end:
            for escapes in _QUOTE.findall(text, seen, first):
                depth = _depth(len(escapes))
                quotes[depth] += 1
            seen = first
            inside = quotes[depth] % 2
            if not inside or _starts_inner_array(text, first):
                if scalar[0] in _LITERALS:
                    continue
                quote = "\\" * (2 ** (depth + inside) - 1) + '"'
                start, end, placeholder = first, scalar.end(), quote + placeholder + quote
        done = end
        yield start, end, placeholder


def _depth(backslashes: int) -> int:
    """0, 1 and 3 backslashes escape a quote 0, 1 and 2 times. Any more are the string's own."""
    return (backslashes ^ (backslashes + 1)).bit_length() - 1


def _starts_inner_array(text: str, position: int) -> bool:
    return text.endswith('"[', 0, position)
