"""Passwords, keys, user names, names and streets, known by the words or the key before them."""

import re
from collections.abc import Iterable

from sampler.redaction.detectors import cue_words as words
from sampler.redaction.detectors.address_parts import UNIT, field_parts
from sampler.redaction.detectors.cue import ASSIGN, OPEN, STATED, cue, masked_if
from sampler.redaction.detectors.detector import any_of, pattern
from sampler.redaction.names import name_model
from sampler.redaction.spans import Span

# What follows a closing quote in JSON starts no value.
_QUOTED = (
    r"(?<=[\"'])(?![\s,:\]}\[{])"
    r"(?:(?<=\")[^\"\n\x01\x02]{1,4096}+(?=\"|$)|(?<=')[^\"'\n\x01\x02]{1,4096}+(?='|$))"
)
_UNQUOTED = (
    r"(?![\[{<(=:]|\$[{(A-Z][A-Z_{(]|\*\*)"  # A variable, a blank to fill in, or stars.
    r"(?!\w{1,24}=\w{1,24}=\w{1,24}=)"  # More keys.
    r"(?:[^\s\"'`,;<>&|\]}\\\x01\x02\x80]"
    r"|[,;<>&|\]}](?!\w{1,24}[= ]\w{0,8}=|\w{1,24}=|true|false|null)(?=[A-Za-z!@#$%^*])"
    r"|[;<>&|](?=\d)){2,4096}(?<![.:)?])(?<!\*\*)(?<!\*(?=\*))"
)
_SECRET = f"(?P<value>{_QUOTED}|{_UNQUOTED})"
_CRUMB = r"[^\s;\"'`\x01\x02]{1,4096}(?<![.,])"
_COOKIE = (
    rf"(?P<value>[\w-]{{1,64}}={_CRUMB}(?:; ?(?:[\w-]{{1,64}}={_CRUMB}|Secure|HttpOnly)){{0,32}})"
)
_LOGIN = r"@?(?P<value>\w[\w.-]{1,62}\w)(?![\w@(\[]|\.\w|://)"
_CLEAR_LOGIN = r"(?P<value>[a-z]{3,30}[._]?\d{2,6}|[a-z]+\.[a-z]+(?=['\"]))(?![\w@(]|\.\w)"
_NAME_WORD = r"(?:[A-Z][A-Za-z'-]{0,30}+|[\x80\x81]{1,20}+)"
_NAME_JOINT = r"(?:(?<= [A-Z])\.)? (?:(?:van|von|de|der|del|da|la|bin) ){0,2}"
_NAME = rf"{_NAME_WORD}(?:{_NAME_JOINT}{_NAME_WORD}(?![:\w])){{0,3}}"
_NAME_FIELD = rf"(?P<value>(?=[^\"']{{1,60}}[\"']){_QUOTED}|{_NAME}(?![\w*]{{0,20}}:| *\|\s*-))"
_STREET_FIELD = (
    rf"(?P<value>(?=[^\"\n]{{1,200}}(?:[\"']|$)){_QUOTED}|{UNIT}"
    rf"|(?:\d{{1,5}}|{_NAME_WORD}(?: {_NAME_WORD}){{1,3}})(?= *(?:[,\r\n|<]|$)))"
)

_NO_VALUE = pattern(
    r"(?i)(?:[\x00-/:-@\[-`{-\x7f]*|x+|<.*>|(?:your|enter)[ _-].*|"
    + any_of(
        "true false null none nil undefined str string int text bool any optional required unknown"
        " n/a not yes redacted hidden missing invalid incorrect empty name value password"
        " username user first last field mr mrs ms dr self email"
    )
    + ")$"
)
_SOURCE_CODE = pattern(
    r"[A-Za-z_.]+[(\[].*|[a-z_]+=|[a-z_]+(?:\.[A-Za-z_]+)+|[A-Z]+(?:_[A-Z]+)+|[a-z]+(?:_[a-z]+)+"
)
_PROSE = pattern(r"(?:[A-Z]?[a-z]++[ _/.,'!*-]*+)+|[A-Z]+(?:-[a-z]+)?|https?:.*")
_SMALL_NUMBER = pattern(r"\d{1,3}[-+]?(?:[a-z]+|\d\d?)?")
_TIME = pattern(r"[\d,.:TZ+-]+")
_WORD = pattern(r"[A-Za-z\x80\x81]+")
_MORE_WORDS = pattern(r" [A-Za-z]")
_QUOTES = (b'"', b"'")


def _gap(match: re.Match[bytes]) -> bytes:
    return match.string[match.start() : match.start("value")]


def _is_rare(word: bytes) -> bool:
    return word.isalpha() and word.lower() not in name_model().lexicon.plain


def _is_password(match: re.Match[bytes]) -> bool:
    """An everyday word after "password is" describes it. Alone after a colon, it is it."""
    value, gap = match["value"], _gap(match)
    if _NO_VALUE.match(value):
        return False
    if gap.endswith(_QUOTES):
        return True
    if _SOURCE_CODE.fullmatch(value) or _SMALL_NUMBER.fullmatch(value):
        return False
    if not _PROSE.fullmatch(value) or (
        value.isalpha() and not value[1:].islower() and not value.isupper()
    ):
        return True
    if b":" in gap or b"=" in gap:
        return b"\n" not in gap and not _MORE_WORDS.match(match.string, match.end())
    return gap.strip() in (b"is", b"ist", b"es", b"est") and _is_rare(value)


def _is_key(match: re.Match[bytes]) -> bool:
    value = match["value"]
    ordinary = _NO_VALUE.match(value) or _SOURCE_CODE.fullmatch(value) or _TIME.fullmatch(value)
    return len(value) >= 8 and not ordinary and not _PROSE.fullmatch(value)


def _is_login(match: re.Match[bytes]) -> bool:
    value, gap = match["value"], _gap(match)
    if _NO_VALUE.match(value) or _SMALL_NUMBER.fullmatch(value):
        return False
    marked = not value.replace(b"-", b"").isalpha()
    assigned, quoted = b":" in gap or b"=" in gap, gap.endswith(_QUOTES)
    if assigned or quoted or b" is" in gap:
        return marked or _is_rare(value) or (assigned and quoted)
    return marked and not value.isdigit()


def _name(match: re.Match[bytes], doubt: int) -> Iterable[Span]:
    return [
        Span(*word.span(), "PERSON", doubt)
        for word in _WORD.finditer(match.string, *match.span("value"))
        if not _NO_VALUE.match(word[0]) and word[0] not in (b"I", b"s")
    ]


def _street(match: re.Match[bytes], doubt: int) -> Iterable[Span]:
    value = match["value"]
    if _NO_VALUE.match(value) or b"@" in value or b"://" in value:
        return []
    if b" " in value or value.isdigit() or value.istitle() or not value.isascii():
        return field_parts(match.string, *match.span("value"))
    return []


_SAID = f"(?:{ASSIGN}|{STATED}){OPEN}"

DETECTORS = [
    cue(words.PASSWORD, _SAID + _SECRET, masked_if("SECRET", _is_password)),
    cue(words.KEY, _SAID + "(?!Bearer|Basic)" + _SECRET, masked_if("SECRET", _is_key)),
    cue(words.COOKIE, _SAID + _COOKIE, masked_if("SECRET")),
    cue(words.USERNAME, _SAID + _LOGIN, masked_if("USERNAME", _is_login)),
    cue("user", r"(?:[ =]|: )['\"]?" + _CLEAR_LOGIN, masked_if("USERNAME")),
    cue(words.NAME, ASSIGN + OPEN + _NAME_FIELD, _name),
    cue(words.INTRODUCTION, f":? {OPEN}(?P<value>{_NAME})", _name),
    cue(words.STREET_FIELD, ASSIGN + OPEN + _STREET_FIELD, _street),
]
