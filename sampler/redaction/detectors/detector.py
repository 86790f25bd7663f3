"""What a detector is, and the tools to write one."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import re2

from sampler.redaction.spans import Span
from sampler.redaction.view import View


class Detector(NamedTuple):
    anchor: str
    """An RE2 pattern over the folded text. RE2 takes linear time, but cannot look around."""
    read: Callable[[View, int, int], Iterable[Span]]
    """Gives the spans at one match of the anchor, and looks only a bounded way beyond it."""
    hint: str | None = None
    """A simpler pattern that is present wherever the anchor is."""
    overlap: int = 0
    """How much of the end of one match may be the start of the next."""
    long_number: bool = False
    """It finds nothing in a text without five digits close together."""


def pattern(source: str) -> re.Pattern[bytes]:
    return re.compile(source.encode())


RE2_OPTIONS = re2.Options()
RE2_OPTIONS.encoding = re2.Options.Encoding.LATIN1
RE2_OPTIONS.log_errors = False
RE2_OPTIONS.longest_match = RE2_OPTIONS.never_capture = True


def linear(source: str) -> Any:
    return re2.compile(source.encode(), RE2_OPTIONS)


def any_of(words: str) -> str:
    """A pattern for any of some space-separated patterns."""
    return f"(?:{'|'.join(words.split())})"


def preceded_by(ending: re.Pattern[bytes], folded: bytes, start: int, reach: int = 32) -> bool:
    return ending.search(folded, max(0, start - reach), start) is not None
