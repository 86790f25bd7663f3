"""Finds the phrases of phrases.txt."""

import re
from pathlib import Path
from typing import NamedTuple

from scorers.text.phrasebook import compile_phrases, read_phrasebook

PHRASES_FILE = Path(__file__).with_suffix(".txt")

_PHRASES = read_phrasebook(PHRASES_FILE)
_KINDS = {kind: compile_phrases(pattern) for kind, pattern in _PHRASES.items()}
_HINTS, _REASSURANCE = _KINDS.pop("hint"), _KINDS.pop("reassurance")
_ANY = compile_phrases(*_PHRASES.values())
_SPELT_OUT = (
    ("’", "'"), ("can't", "can not"), ("cannot", "can not"), ("won't", "will not"), ("n't", " not"),
    ("'re", " are"), ("'ve", " have"), ("'ll", " will"), ("'d", " would"), ("i'm", "i am"),
    ("it's", "it is"), ("at's", "at is"), ("ere's", "ere is"),
)  # fmt: skip
_QUOTED = re.compile(r'"[^"\n]{1,300}"|“[^”\n]{1,300}”|`[^`\n]{1,300}`')


class Phrases(NamedTuple):
    kind: str | None = None
    """Of the first rude phrase."""
    place: int = 0
    """Of its sentence."""
    hints: int = 0


def find_phrases(sentences: list[str]) -> Phrases:
    """What stands in quotation marks is someone else's, and does not count."""
    text = _plain("\n".join(sentences))
    if not _ANY.search(text.encode()):
        return Phrases()
    unquoted = _QUOTED.sub("_", text).encode()
    for kind, pattern in _KINDS.items():
        if match := pattern.search(unquoted):
            return Phrases(kind, unquoted.count(b"\n", 0, match.start()))
    return Phrases(hints=len(_HINTS.findall(unquoted)))


def reassures(sentence: str) -> bool:
    return bool(_REASSURANCE.search(_plain(sentence).encode()))


def _plain(text: str) -> str:
    text = text.lower()
    if "'" in text or "’" in text or "cannot" in text:
        for short, full in _SPELT_OUT:
            text = text.replace(short, full)
    return text
