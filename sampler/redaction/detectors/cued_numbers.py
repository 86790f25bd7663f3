"""Numbers and codes that look ordinary, and are known by the words or the key before them."""

import re
from collections.abc import Callable

from sampler.redaction.detectors import cue_words as words
from sampler.redaction.detectors.address_parts import POSTCODE
from sampler.redaction.detectors.cue import LINKED, LOOSE, OPEN, STATED, cue, masked_if
from sampler.redaction.detectors.detector import Detector
from sampler.redaction.detectors.notation import (
    DATE,
    EXTENSION,
    MONTH,
    NOT_DIGITS,
    NUMERIC_DATE,
    UNIT_AFTER,
)
from sampler.redaction.spans import Kind

_NOT_DATE_OR_PRICE = (
    rf"(?!{NUMERIC_DATE}(?![-/]?\d)|\d+\.\d\d?(?![\d.-])|(?:19|20)\d\d[-/](?:20)?\d\d(?![\d-]))"
)


def _value(layout: str) -> str:
    """A whole value of this layout, which is no part of a longer one, and no amount."""
    return rf"(?<![A-Za-z0-9$])(?P<value>{layout})(?![A-Za-z0-9@]|[,.:]\d|{UNIT_AFTER})"


_LETTERS = r"(?:[A-Z]{1,4}[ -](?<!ID )(?<!IS )(?<!NO ))?"
_IN_GROUPS = (  # AB 12 34 56 C
    rf"{_LETTERS}(?=[A-Z]{{0,6}}\d)[A-Z0-9]{{1,7}}"
    r"(?:[ ./-](?:(?=[A-Z]{0,6}\d)[A-Z0-9]{1,12}|[A-Z]{1,4}(?= \d))){1,8}"
    r"(?: [A-HJ-Z](?![\w']))?(?![-/_]\w)"
)
_IN_ONE_PIECE = _LETTERS + r"[A-Za-z0-9]{1,64}+(?:[-./_][A-Za-z0-9]{1,32}+){0,8}+"  # POL-2023/88
_HAS_DIGIT = r"(?=(?:[A-Z]{1,4} )?[\w./-]{0,40}?\d)"
_CODE = _HAS_DIGIT + _NOT_DATE_OR_PRICE + _value(f"{_IN_GROUPS}|{_IN_ONE_PIECE}")
_PHONE = _NOT_DATE_OR_PRICE + _value(
    r"\+?(?:\(\+?\d{1,5}\)[ .-]?)?\d(?:(?:[ ./-]| [/-] )?(?:\(\d{1,4}\) ?)?\d){4,17}"
    rf"{EXTENSION}?(?!-\w*\d)"
)
_CARD = _value(r"\d(?:[ -]?\d){11,18}")
_PIN = _value(r"\d{3,8}(?![-/]\d)")
_BIRTH_DATE = rf"\b(?P<value>{DATE}|{MONTH}[/ ](?:19|20)?\d\d|(?:19|20)\d{{6}})(?!\d)"
_POSTCODE = _value(rf"{POSTCODE}|\d{{3}}")
_POSITION = _value(r"-?\d\d?\.\d{3,15}, ?-?\d{1,3}\.\d{3,15}")
_NOT_ROUND = r"(?!\d*000\b)"


def _digits(least: int, most: int = 64) -> Callable[[re.Match[bytes]], bool]:
    return lambda match: least <= len(match["value"].translate(None, NOT_DIGITS)) <= most


def _is_code(match: re.Match[bytes]) -> bool:
    return len(match["value"]) >= 8 or (len(match["value"]) >= 5 and _digits(3)(match))


def _long_number(cues: str, then: str, kind: Kind, least: int, most: int = 64) -> Detector:
    return cue(cues, then, masked_if(kind, _digits(least, most)))._replace(long_number=True)


DETECTORS = [
    _long_number(words.PHONE, LOOSE + _PHONE, "PHONE", 7, 20),
    _long_number(words.PHONE_VERB, LOOSE + _PHONE, "PHONE", 7, 15),
    _long_number(words.OWN_NUMBER, LINKED + _PHONE, "PHONE", 9, 15),
    _long_number(words.CARD, LOOSE + _CARD, "CARD", 12),
    _long_number(words.IBAN, LOOSE + _CODE, "IBAN", 8),
    _long_number(words.HOLDER, LINKED + _NOT_ROUND + _CODE, "ACCOUNT", 5),
    cue(words.NATIONAL_ID, LOOSE + _CODE, masked_if("NATIONAL_ID", _is_code)),
    cue(words.OWNER, LOOSE + _CODE, masked_if("ACCOUNT", _is_code), suffix=words.NUMBER),
    cue(words.ACCOUNT, LOOSE + _CODE, masked_if("ACCOUNT", _is_code)),
    cue(words.PIN, f"(?:{LINKED}|{STATED}{OPEN}){_PIN}", masked_if("SECRET")),
    cue(words.BIRTH, LOOSE + _BIRTH_DATE, masked_if("DOB")),
    cue(words.POSTCODE, LINKED + _POSTCODE, masked_if("ADDRESS")),
    cue(words.POSITION, LINKED + _POSITION, masked_if("ADDRESS")),
]
