"""What a detector is, and the pieces of pattern that several share."""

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


MONTHS = [
    "jan(?:uary?|vier)?|enero|gennaio|janeiro",
    "feb(?:ruary?|rero|braio)?|fevrier|fevereiro",
    "mar(?:ch|z|s|zo|co)?|maart",
    "apr(?:ile?)?|a[vb]ril",
    "ma[yi]o?|maggio|mei",
    "jun(?:e|io?|ho)?|juin|giugno",
    "jul(?:y|io?|ho)?|juillet|luglio",
    "aug(?:ust)?|aout|agosto",
    "sep(?:t|tember|ti?embre)?|settembre|setembro",
    "o[ck]t(?:ober|[ou]bre)?|ottobre|outubro",
    "nov(?:ember|i?embr[eo])?",
    "de[cz](?:ember|embr[eo])?|dici?embre",
]
MONTH = f"(?i:{'|'.join(MONTHS)})"
_DAY = r"[0-3]?\d(?:st|nd|rd|th|er|\.)?"
_DAY_NUMBER = r"(?:[0-2]?\d|3[01])"
NUMERIC_DATE = rf"(?:(?:19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d|{_DAY_NUMBER}[-/.]{_DAY_NUMBER}[-/.](?:19|20)?\d\d)"
DATE = (
    rf"(?:{NUMERIC_DATE}|\d{{4}} ?\x80[01]?\d\x80[0-3]?\d\x80"
    rf"|{_DAY}[ -]?(?:of |de )?{MONTH}\b\.?(?:,?[ -](?:de )?(?:\d{{4}}|\d\d\b))?"
    rf"|{MONTH}\b\.?[ /-](?:the )?{_DAY}(?:,?[ /-]\d{{4}})?)"
)
UNIT_AFTER = (
    r" ?(?:[%$]|(?i:"
    + any_of(
        "usd eur gbp chf dollars? euros? pounds? cents? [kmgt]i?b bytes ms seconds? minutes? hours?"
        " days? weeks? months? years? times tokens points miles km kg items units people users"
        " rows characters digits requests am pm"
    )
    + r")\b)"
)
"""What follows an amount, and not an identifier."""
