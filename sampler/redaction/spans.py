"""Where a value is, and of what type."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

Kind = Literal[
    "PERSON",
    "EMAIL",
    "PHONE",
    "CARD",
    "IBAN",
    "NATIONAL_ID",
    "ACCOUNT",
    "IP",
    "ADDRESS",
    "DOB",
    "USERNAME",
    "SECRET",
]
KINDS: tuple[str, ...] = get_args(Kind)


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    doubt: int = 0
    """Of two readings of the same characters, the less doubtful one gives the type."""


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order and without overlaps. Overlapping spans join, so no piece of either is left."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.doubt)):
        if not joined or span.start >= joined[-1].end:
            joined.append(span)
        elif span.end > joined[-1].end:
            joined[-1] = joined[-1]._replace(end=span.end)
    return joined
