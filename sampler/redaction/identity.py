"""Reduces each way of writing a value to one form, so that all get one placeholder."""

import re
import string

from sampler.redaction.detectors.address_parts import STREET_TYPE
from sampler.redaction.detectors.detector import pattern
from sampler.redaction.detectors.notation import EXTENSION, MONTHS, NOT_DIGITS
from sampler.redaction.spans import Span
from sampler.redaction.view import View

_PUNCTUATION = (string.punctuation + string.whitespace).encode()
_EXTENSION = pattern(EXTENSION)
_DATE_PART = pattern("|".join([r"\d+", *(rf"\b({month})\b" for month in MONTHS)]))
_SPELLED = pattern(r" ?[(\[{< ] ?(at|arroba|arobase|@|dot|punkt|punto|point|\.) ?[)\]}> ] ?")


def bare(value: bytes) -> bytes:
    return value.translate(None, _PUNCTUATION).lower()


def phone(value: bytes) -> bytes:
    """The last digits, which a country code or a trunk zero does not change."""
    return _EXTENSION.sub(b"", value).translate(None, NOT_DIGITS)[-8:]


def date(value: bytes) -> bytes:
    """Its numbers by size, since their order differs from one country to the next."""
    numbers = (part.lastindex or int(part[0]) for part in _DATE_PART.finditer(value.lower()))
    return b"/".join(b"%d" % number for number in sorted(numbers))


def _sign(spelled: re.Match[bytes]) -> bytes:
    return b"@" if spelled[1][0] in b"a@" else b"."


def identity(view: View, span: Span) -> bytes:
    start, end, kind, _ = span
    value = view.folded[start:end]
    if kind == "PHONE":
        return phone(value)
    if kind == "DOB":
        return date(value)
    if not value.isascii():
        return bare(view.text[start:end].encode(errors="replace"))
    if kind == "EMAIL":
        return _SPELLED.sub(_sign, value.lower()).replace(b" ", b"")
    if kind == "IP":
        return value.lower()
    if kind == "ADDRESS" and not value.isalpha():
        return bare(STREET_TYPE.sub(b"", value)) or bare(value)
    return bare(value)
