"""Detectors that start at a cue word, and what may lie between a cue and its value."""

import re
from collections.abc import Callable, Iterable

from sampler.redaction.detectors import cue_words as words
from sampler.redaction.detectors.detector import Detector, pattern
from sampler.redaction.spans import Kind, Span
from sampler.redaction.view import View

Reading = Callable[[re.Match[bytes], int], Iterable[Span]]
"""Turns a match, whose group `value` follows a cue, into spans of the given doubt."""

_ASIDE = r"(?: ?\([A-Za-z /.-]{1,24}\))?"
_CLOSE = rf"(?:_?\d(?=[\"':=]))?{_ASIDE}[\"'*`\]_]{{0,3}}"
_BLANKS = r"[ \t]{0,40}+"
_NEXT_LINE = r"(?:\r?\n\s{0,12}+(?:[-*] )?)?"
_IS = r"(?i:is|was|to|as|ist|lautet|es|est|e)"
_NUMBER_NEAR = r"(?=[^\d\x01]{0,120}+\d)"  # Saves time: most cue words have none.
_SPEAKER, _ASSENT = "(?i:user|customer): ", "(?i:sure|yes|ok)[,.!] "
_REPLY = rf"[.?!]\s{{1,2}}(?:{_SPEAKER}(?:{_ASSENT})?|{_ASSENT}|(?=It\b|Number))"
_LINK = rf"(?i:(?:no|nr)\.|n\x82|{words.LINK}(?![A-Za-z]|-?\d\w{{0,64}}[A-Za-z]))"

OPEN = r"[*`]{0,2}[\"']?"
ASSIGN = rf"{_CLOSE}{_BLANKS}(?::=?|=>?|\||>)[*_]{{0,2}}{_BLANKS}{_NEXT_LINE}\[?"
"""As after a key in JSON, YAML, XML or code, or a label in a form or a table."""
STATED = rf"{_CLOSE}(?:(?: [A-Za-z']{{1,20}}){{0,6}}? {_IS}\b:?|,)? "
"""As in "password for the portal is"."""
_LINKS = (
    rf"{_ASIDE}(?:{_REPLY}|(?<![a-z]{{4}})\.|[?*]{{1,2}}\s{{1,2}})?"
    rf"(?>{ASSIGN}|[ ,_#\"'*`(-]|{_LINK}){{0,14}}?"
)
LINKED = _NUMBER_NEAR + _LINKS
"""Only punctuation and words such as "number is"."""
LOOSE = (
    rf"{_NUMBER_NEAR}(?:,? (?!(?i:{words.OTHER_SUBJECT})\b)[A-Za-z'\x02]{{1,20}}+){{0,6}}?{_LINKS}"
)
"""Also a few words of any kind, unless they change the subject."""

_JOINT = "[ _-]?"


def cue(cues: str, then: str, reading: Reading, suffix: str = "") -> Detector:
    """A cue starts a word, or a part of a snake_case or camelCase name."""
    spelled = [word.replace("_", _JOINT) for word in cues.split()]
    camel = [f"[a-z]{word[0].upper()}(?i:{word[1:]})" for word in spelled if word[0].isalpha()]
    starts = "|".join([rf"(?:\b|_)(?i:{'|'.join(spelled)})", *camel])
    ending = _JOINT + suffix if suffix else f"(?:{_JOINT}{words.NUMBER})?"
    anchor = f"(?:{starts})(?i:{ending})[^a-z]"
    match = pattern(then).match

    def read(view: View, start: int, end: int) -> Iterable[Span]:
        found = match(view.folded, end - 1)
        # The nearest cue gives the type, and a layout that needs no cue goes before any.
        return reading(found, 20 + found.start("value") - end) if found else ()

    return Detector(anchor, read, overlap=2)  # As in mobilePhone.


def masked_if(kind: Kind, check: Callable[[re.Match[bytes]], bool] = bool) -> Reading:
    def read(match: re.Match[bytes], doubt: int) -> Iterable[Span]:
        return [Span(*match.span("value"), kind, doubt)] if check(match) else []

    return read
