"""Times, numbers and flags as people and spreadsheets write them. Ambiguity is an error."""

import math
import re
from datetime import UTC, date, datetime

from dateutil import parser

_BLANKS = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "none", "null"})
_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "pass"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0", "fail"], False
)
_DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d\d")
_GROUPED = re.compile(r"-?\d{1,3}([,.' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_YEAR_2001, _YEAR_2200 = 978_307_200, 7_258_118_400


def is_blank(value: object) -> bool:
    """Whether a cell that should hold a time, number or flag holds none."""
    return value is None or str(value).strip().lower() in _BLANKS


def parse_flag(value: object) -> bool:
    try:
        return _FLAGS[str(value).strip().lower()]
    except KeyError:
        raise ValueError("is neither true nor false") from None


def parse_number(value: object) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = _local_number(" ".join(str(value).split()))
    if not math.isfinite(number):
        raise ValueError("is not a finite number")
    return number


def parse_count(value: object) -> int:
    """A whole number, in which any separator before three digits can only group thousands."""
    text = " ".join(str(value).split())
    number = parse_number(re.sub(r"[,.' ](?=\d{3}(?!\d))", "", text))
    if number < 0 or not number.is_integer():
        raise ValueError("is not a count")
    return int(number)


def _local_number(text: str) -> float:
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"{text} can be read two ways: write it with no comma")
    if not text.startswith("0") and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError("is not a number") from None


def parse_time(value: object) -> float:
    """Seconds since the epoch. A time with no zone is UTC."""
    if isinstance(value, date):
        value = value.isoformat()
    text = str(value).strip()
    try:
        if text.isdecimal() and len(text) > 8:
            return _epoch(text)
        moment = datetime.fromisoformat(text)
    except ValueError:
        if re.fullmatch(r"\d+([.,]\d+)?(e\+?\d+)?", text, re.IGNORECASE):
            return _epoch(text)
        moment = _spelled_time(text)
    if not 1970 <= moment.year < 2200:
        raise ValueError("is not between 1970 and 2200")
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _epoch(text: str) -> float:
    for per_second in (1, 1e3, 1e6, 1e9):
        if _YEAR_2001 <= (seconds := float(text.replace(",", ".")) / per_second) < _YEAR_2200:
            return seconds
    raise ValueError(f"{text} is no Unix time: write it like 2027-01-02T12:00:00Z")


def _spelled_time(text: str) -> datetime:
    advice = "write it like 2027-01-02T12:00:00Z"
    numeric = _DAY_AND_MONTH.match(text)
    dotted = bool(numeric and numeric[2] == ".")  # always day first
    if numeric and not dotted:
        first, second = int(numeric[1]), int(numeric[3])
        if first != second and max(first, second) <= 12:
            raise ValueError(f"{text} can be read day first or month first: {advice}")

    def zone(name: str | None, offset: int | None) -> int:
        if name and offset is None:
            raise ValueError
        return offset or 0

    try:
        # Two defaults give two answers where the text leaves out part of the date.
        one, other = (
            parser.parse(text, dayfirst=dotted, default=default, tzinfos=zone)
            for default in (datetime(2001, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        raise ValueError(f"is not a time: {advice}") from None
    if one != other:
        raise ValueError(f"is not a whole date: {advice}")
    return one
