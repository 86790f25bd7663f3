"""Values that look ordinary, and are known by the words or the key before them."""

import re
from collections.abc import Callable, Iterable

from sampler.redaction.detectors import cue_words as words
from sampler.redaction.detectors.addresses import POSTCODE, UNIT, address_parts
from sampler.redaction.detectors.detector import (
    DATE,
    MONTH,
    NUMERIC_DATE,
    UNIT_AFTER,
    Detector,
    any_of,
    pattern,
)
from sampler.redaction.detectors.numbers import EXTENSION, NOT_DIGITS
from sampler.redaction.names import name_model
from sampler.redaction.spans import Kind, Span
from sampler.redaction.view import View

Reading = Callable[[re.Match[bytes], int], Iterable[Span]]
"""Turns a match, whose group `value` follows a cue, into spans of the given doubt."""

_JOINT = "[ _-]?"


def cue(cues: str, then: str, reading: Reading, suffix: str = "") -> Detector:
    """A cue starts a word, or a part of a snake_case or camelCase name."""
    spelled = [word.replace("_", _JOINT) for word in cues.split()]
    camel = "|".join(f"{w[0].upper()}(?i:{w[1:]})" for w in spelled if w[0].isalpha())
    ending = _JOINT + suffix if suffix else f"(?:{_JOINT}{words.NUMBER})?"
    anchor = rf"(?:(?:\b|_)(?i:{'|'.join(spelled)})|[a-z](?:{camel}))(?i:{ending})[^a-z]"
    match = pattern(then).match

    def read(view: View, start: int, end: int) -> Iterable[Span]:
        found = match(view.folded, end - 1)
        # The nearest cue gives the type, and a layout that needs no cue goes before any.
        return reading(found, 20 + found.start("value") - end) if found else ()

    return Detector(anchor, read)


def number_cue(cues: str, then: str, kind: Kind, least: int, most: int = 64) -> Detector:
    """For values of five digits or more."""
    return cue(cues, then, masked_if(kind, _digits(least, most)))._replace(long_number=True)


def masked_if(kind: Kind, check: Callable[[bytes], object] = bool) -> Reading:
    def read(match: re.Match[bytes], doubt: int) -> Iterable[Span]:
        return [Span(*match.span("value"), kind, doubt)] if check(match["value"]) else []

    return read


def _digits(least: int, most: int = 64) -> Callable[[bytes], bool]:
    return lambda value: least <= len(value.translate(None, NOT_DIGITS)) <= most


# What may lie between a cue and its value.
_ASIDE = r"(?: ?\([A-Za-z /.-]{1,24}\))?"
_CLOSE = rf"{_ASIDE}[\"'*`\]_]{{0,3}}"
_NEXT_LINE = r"\r?\n\s{0,12}+(?:[-*] )?"
_ASSIGN = rf"{_CLOSE}[ \t]{{0,40}}+(?::=?|=>?|\||>)[*_]{{0,2}}[ \t]{{0,40}}+(?:{_NEXT_LINE})?\[?"
_OPEN = r"[*`]{0,2}[\"']?"
_LINKS = (
    rf"{_ASIDE}(?:(?<![a-z]{{4}})\.|[?*]{{1,2}}\s{{1,2}})?"
    rf"(?>{_ASSIGN}|[ ,_#\"'*`(-]|(?i:(?:no|nr)\.|n\x82|{words.LINK}(?![A-Za-z]|-?\d\w*[A-Za-z])))"
    r"{0,14}?"
)
_LINKED = rf"(?=[^\d\x01]{{0,120}}+\d){_LINKS}"  # Most cue words have no number near them.
_LOOSE = (
    rf"(?=[^\d\x01]{{0,120}}+\d)"
    rf"(?:,? (?!(?i:{words.OTHER_SUBJECT})\b)[A-Za-z'\x02]{{1,20}}+){{0,6}}?{_LINKS}"
)
_IS = r"(?i:is|was|to|as|ist|lautet|es|est|e)"
_STATED = rf"{_CLOSE}(?:(?: [A-Za-z']{{1,20}}){{0,6}}? {_IS}\b:?|,)? "

# The values.
_EDGE = r"(?<![A-Za-z0-9$])"
_WHOLE = rf"(?![A-Za-z0-9@]|[,.:]\d|{UNIT_AFTER})"
_NOT_AMOUNT = (
    rf"(?!{NUMERIC_DATE}(?![-/]?\d)|\d+\.\d\d?(?![\d.-])|(?:19|20)\d\d[-/](?:20)?\d\d(?![\d-]))"
)
_CODE = (
    rf"{_EDGE}{_NOT_AMOUNT}(?P<value>"
    r"(?:[A-Z]{1,4}[ -](?<!ID )(?<!IS )(?<!NO ))?(?=[A-Z]{0,6}\d)[A-Z0-9]{1,7}"
    r"(?:[ ./-](?:(?=[A-Z]{0,6}\d)[A-Z0-9]{1,12}|[A-Z]{1,4}(?= \d))){1,8}(?: [A-HJ-Z](?![\w']))?"
    r"(?![-/_]\w)"
    rf"|(?:[A-Z]{{2,3}} (?<!ID )(?<!IS )(?<!NO ))?[A-Za-z0-9]{{1,64}}+(?:[-./_][A-Za-z0-9]{{1,32}}+){{0,8}}+){_WHOLE}"
)
_HAS_DIGIT = r"(?=(?:[A-Z]{1,4} )?[\w./-]{0,40}?\d)"
_ID = _HAS_DIGIT + _CODE
_PHONE = (
    rf"{_EDGE}{_NOT_AMOUNT}(?P<value>\+?(?:\(\+?\d{{1,5}}\)[ .-]?)?\d"
    rf"(?:(?:[ ./-]| [/-] )?(?:\(\d{{1,4}}\) ?)?\d){{4,17}}{EXTENSION}?){_WHOLE}(?!-\w*\d)"
)
_CARD = rf"{_EDGE}(?P<value>\d(?:[ -]?\d){{11,18}}){_WHOLE}"
_QUOTED = (
    r"(?:(?<=\")(?![\s,:\]}\[{])[^\"\n\x01\x02]{1,200}+(?=\"|$)"
    r"|(?<=')(?![\s,:\]}\[{])[^\"'\n\x01\x02]{1,200}+(?='|$))"
)
_TOKEN = (
    r"(?![\[{<(=:]|\$[{(A-Z][A-Z_{(]|\*\*)(?:[^\s\"'`,;<>&|\]}\\\x01\x02\x80]|&(?!\w{1,24}=)){2,2048}"
    r"(?<![.:)?])(?<!\*\*)(?<!\*(?=\*))"
)
_NAME_WORD = r"(?:[A-Z][A-Za-z'-]{0,30}+|[\x80\x81]{1,20}+)"
_NAME = rf"{_NAME_WORD}(?:(?:(?<= [A-Z])\.)? (?:(?:van|von|de|der|del|da|la|bin) ){{0,2}}{_NAME_WORD}(?![:\w])){{0,3}}"

_STREET_NAME = rf"{_NAME_WORD}(?: {_NAME_WORD}){{1,3}}"

_NOTHING = pattern(
    r"(?i)(?:\W*|x+|(?:your|my|the|enter)[ _-].*|"
    + any_of(
        "true false null none nil undefined str string int text bool any optional required unknown"
        " n/a na not no yes redacted hidden missing invalid incorrect empty name value password"
        " username user first last field mr mrs ms dr self"
    )
    + ")$"
)
_SOURCE_CODE = pattern(r"[A-Za-z_.]+[(\[].*|[a-z_]+(?:\.[A-Za-z_]+)+|[A-Z_]+|[a-z]+(?:_[a-z]+)+")
_WORDY = pattern(
    r"[A-Za-z][a-z]*(?:[-/'][A-Za-z][a-z]*)*[!*]?|[A-Z]+|\d{1,3}(?:\D.{0,10})?|https?:.*"
)
_WORD = pattern(r"[A-Za-z\x80\x81]+")
_SHORT_WORD = pattern(r"\d{1,3}[-+]?(?:[a-z]+|\d\d?)?")


def _password(match: re.Match[bytes], doubt: int) -> Iterable[Span]:
    """In prose, an everyday word after "password is" describes it. After a colon it is it."""
    value, gap = match["value"], match.string[match.start() : match.start("value")]
    if _NOTHING.match(value):
        return []
    if not gap.endswith((b'"', b"'")):
        if _SOURCE_CODE.fullmatch(value) or _SHORT_WORD.fullmatch(value):
            return []
        if value[0:1].isalpha() and _WORDY.fullmatch(value):
            goes_on = _WORD.match(match.string, match.end() + 1) and match.string[match.end()] == 32
            assigned = (b":" in gap or b"=" in gap) and b"\n" not in gap and not goes_on
            rare = value.isalpha() and value.lower() not in name_model().lexicon.plain
            if not assigned and not (rare and gap.strip() in (b"is", b"ist", b"es", b"est")):
                return []
    return [Span(*match.span("value"), "SECRET", doubt)]


def _is_key(value: bytes) -> bool:
    return len(value) >= 8 and not (
        _NOTHING.match(value) or _SOURCE_CODE.fullmatch(value) or _WORDS.fullmatch(value)
    )


_WORDS = pattern(r"(?:[A-Z]?[a-z]++[ _/.,'!-]*+)+|<.*>|[A-Z]+-[a-z]+|https?:.*|[\d,.:TZ+-]+")


def _username(match: re.Match[bytes], doubt: int) -> Iterable[Span]:
    value, gap = match["value"], match.string[match.start() : match.start("value")]
    marked = not value.replace(b"-", b"").isalpha()
    rare = value.lower() not in name_model().lexicon.plain and b"-" not in value
    assigned = b":" in gap or b"=" in gap
    if _NOTHING.match(value) or _SHORT_WORD.fullmatch(value):
        return []
    if assigned or b" is" in gap or gap.endswith((b'"', b"'")):
        found = marked or rare or (assigned and gap.endswith((b'"', b"'")))
    else:
        found = marked and not value.isdigit()
    return [Span(*match.span("value"), "USERNAME", doubt)] if found else []


def _name(match: re.Match[bytes], doubt: int) -> Iterable[Span]:
    return [
        Span(*word.span(), "PERSON", doubt)
        for word in _WORD.finditer(match.string, *match.span("value"))
        if not _NOTHING.match(word[0]) and word[0] not in (b"I", b"s")
    ]


def _street(match: re.Match[bytes], doubt: int) -> Iterable[Span]:
    value = match["value"]
    if b" " not in value and not value.isdigit() and not value.istitle():
        return []
    if _NOTHING.match(value) or b"@" in value or b"://" in value:
        return []
    return address_parts(match.string, *match.span("value"))


def _is_account(value: bytes) -> bool:
    return len(value) >= 5 and _digits(3)(value) or len(value) >= 8


_EITHER_GAP = f"(?:{_ASSIGN}|{_STATED}){_OPEN}"

DETECTORS = [
    number_cue(words.PHONE, _LOOSE + _PHONE, "PHONE", 7, 20),
    number_cue(words.PHONE_VERB, _LOOSE + _PHONE, "PHONE", 7, 15),
    number_cue(words.CARD, rf"(?:\. Number)?{_LOOSE}{_CARD}", "CARD", 12),
    number_cue(words.IBAN, _LOOSE + _ID, "IBAN", 8),
    cue(
        words.NATIONAL_ID,
        _LOOSE + _ID,
        masked_if("NATIONAL_ID", lambda v: len(v) >= 6 and _digits(3)(v)),
    ),
    cue(words.OWNER, _LOOSE + _ID, masked_if("ACCOUNT", _is_account), suffix=words.NUMBER),
    cue(words.ACCOUNT, _LOOSE + _ID, masked_if("ACCOUNT", _is_account)),
    number_cue(words.HOLDER, rf"{_LINKED}(?!\d*000\b){_ID}", "ACCOUNT", 5),
    cue(
        words.PIN,
        rf"(?:{_LINKED}|{_STATED}{_OPEN}){_EDGE}(?P<value>\d{{3,8}}){_WHOLE}(?![-/]\d)",
        masked_if("SECRET"),
    ),
    cue(words.PASSWORD, rf"{_EITHER_GAP}(?P<value>{_QUOTED}|{_TOKEN})", _password),
    cue(
        words.KEY,
        rf"{_EITHER_GAP}(?!Bearer|Basic)(?P<value>{_QUOTED}|{_TOKEN})",
        masked_if("SECRET", _is_key),
    ),
    cue(
        words.USERNAME,
        rf"{_EITHER_GAP}@?(?P<value>\w[\w.-]{{1,62}}\w)(?![\w@(\[]|\.\w|://)",
        _username,
    ),
    cue(
        "user",
        r"(?:[ =]|: )['\"]?(?P<value>[a-z]{3,30}[._]?\d{2,6}|[a-z]+\.[a-z]+(?=['\"]))(?![\w@(]|\.\w)",
        masked_if("USERNAME"),
    ),
    cue(
        words.BIRTH,
        rf"{_LOOSE}{_EDGE}(?P<value>{DATE}(?!\d)|{MONTH}[/ ](?:19|20)?\d\d|(?:19|20)\d{{6}})(?!\d)",
        masked_if("DOB"),
    ),
    cue(
        words.NAME,
        rf"{_ASSIGN}{_OPEN}(?P<value>(?=[^\"']{{1,60}}[\"']){_QUOTED}|{_NAME}(?![\w*]{{0,20}}:| *\|\s*-))",
        _name,
    ),
    cue(words.INTRODUCTION, rf":? {_OPEN}(?P<value>{_NAME})", _name),
    cue(
        words.POSTCODE,
        rf"{_LINKED}{_EDGE}(?P<value>{POSTCODE}|\d{{3,4}}){_WHOLE}",
        masked_if("ADDRESS"),
    ),
    cue(
        words.STREET_FIELD,
        rf"{_ASSIGN}{_OPEN}(?P<value>{_QUOTED}|{UNIT}|(?:\d{{1,5}}|{_STREET_NAME})(?= *(?:[,\r\n|<]|$)))",
        _street,
    ),
    cue(
        words.POSITION,
        rf"{_LINKED}(?P<value>-?\d\d?\.\d{{3,15}}, ?-?\d{{1,3}}\.\d{{3,15}})",
        masked_if("ADDRESS"),
    ),
]
