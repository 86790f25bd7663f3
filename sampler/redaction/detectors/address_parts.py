"""Splits an address into the street, the unit, the postcode and each word of the town.

With a placeholder for each, an address reads the same in one line as in a record's fields.
"""

from collections.abc import Iterator

from sampler.redaction.detectors.detector import any_of, pattern
from sampler.redaction.detectors.notation import MONTH, UNIT_AFTER
from sampler.redaction.spans import Span

CAPITAL = r"(?:[A-Z][A-Za-z'-]*|[A-Z][a-z]{0,2}\.|\d{1,3}(?:st|nd|rd|th))"
PARTICLE = any_of("de del della dei des du da das do dos di la las le les los el y van von der nad")
WORD = rf"(?:{PARTICLE} |[dl]'){{0,2}}{CAPITAL}"
COMPASS = r"(?:[NS][EW]?|[EW]|North|South|East|West)"
TYPE_AFTER = any_of(
    "Street St Avenue Ave Av Road Rd Boulevard Blvd Lane Ln Drive Dr Court Ct Way Place Pl Terrace"
    " Circle Cir Close Crescent Square Sq Parkway Pkwy Highway Hwy Trail Trl Loop Plaza Alley Pike"
    " Turnpike Expressway Freeway Mews Quay Parade Gardens Grove Row Broadway Str"
)
FLAT = r"(?i:apt|apartment|suite|ste)"
_UNIT_TYPE = rf"(?:{FLAT}|(?i:unit|flat|floor|room|bldg|building|piso|puerta|app?to|depto))"
UNIT = rf"(?:{_UNIT_TYPE}\b\.? ?#?|# ?)(?:\d{{1,5}}-?[A-Za-z]?|[A-Z]-?\d{{0,4}})\b"
BREAK = r"(?:,? ?\r?\n[ >,]{0,8}|,? {1,2})"

POSTCODE = any_of(
    r"""(?i:[A-Z]{1,2}\d[A-Z\d]?\s?\d[A-Z]{2}|[A-Z]\d[A-Z]\s?\d[A-Z]\d) \d{4}\s?[A-Z]{2}\b
    \d{4,5}-\d{3,4} \d\d-\d{3} \d{3}-\d{4} \d{3}\s\d\d\b \d{4,6}"""
)
STREET_TYPE = pattern(rf"(?i)\b(?:{TYPE_AFTER}|{_UNIT_TYPE}|{COMPASS})\b|(?<=str)as+e\b")
"""The words that are spelled out in one copy of an address and shortened in the next."""

_PLACE = rf"(?>(?!{UNIT}){WORD}(?: \(?(?!{UNIT}|{POSTCODE}){WORD}\)?){{0,3}})(?!\w|\*{{0,2}}:)"
_LOWER_CASE_PLACE = r"(?!(?:and|for|the|zip|code|order)\b)[a-z]{3,20}+(?=,|\n| \d{5}\b)"
_NOT_YEAR = r"(?!(?:19|20)\d\d\b(?! ?[A-Z]{2}\b))"
# A town alone is no personal data, so it is masked only before a postcode or after a number.
_TO_POSTCODE = (
    rf"(?:\.(?=,))?(?:{BREAK}(?:{_PLACE}|{_LOWER_CASE_PLACE})){{0,4}}?"
    rf"{BREAK}{_NOT_YEAR}{POSTCODE}(?!\w|[.,:/-]\d|{UNIT_AFTER})"
)
_TO_LINE_END = rf"(?<=\d)(?:(?:,? |\n )(?!I\b|{MONTH}\b){_PLACE}){{1,3}}(?=[.?!\n]|$)"
_TAIL = pattern(
    rf"(?: {COMPASS}\b(?! [A-Z][a-z]))?(?P<units>(?:\.?{BREAK}{UNIT}){{0,3}})"
    rf"(?P<town>{_TO_POSTCODE}|{_TO_LINE_END})?"
)
_PART = pattern(rf"{UNIT}|{POSTCODE}\b|[A-Za-z0-9\x80\x81]+")
_FIELD_BREAK = pattern(rf"\s*[,\n]\s*|\s+(?={UNIT})")


def with_tail(folded: bytes, start: int, end: int) -> Iterator[Span]:
    """A street, and whatever more of its address comes after it."""
    tail = _TAIL.match(folded, end, end + 200)
    assert tail is not None
    return _parts(folded, start, tail.start("units"), tail.end())


def field_parts(folded: bytes, start: int, end: int) -> Iterator[Span]:
    """Splits what a field says is an address."""
    first_break = _FIELD_BREAK.search(folded, start + 1, end)
    return _parts(folded, start, first_break.start() if first_break else end, end)


def _parts(folded: bytes, start: int, street_end: int, end: int) -> Iterator[Span]:
    yield Span(start, street_end, "ADDRESS", 10)
    for part in _PART.finditer(folded, street_end, end):
        yield Span(*part.span(), "ADDRESS", 10)
