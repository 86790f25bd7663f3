"""Finds values again where no cue gives them away, once they are known from another place."""

from collections.abc import Callable, Container, Iterator
from itertools import accumulate, count
from operator import add

from sampler.redaction import identity
from sampler.redaction.detectors import chinese
from sampler.redaction.detectors.detector import DATE, pattern
from sampler.redaction.folding import HAN
from sampler.redaction.lexicon import WORDS_ONLY
from sampler.redaction.names import name_model
from sampler.redaction.spans import KINDS, Span
from sampler.redaction.view import View

Lookup = Callable[[bytes], str | None]
"""Gives the type of a known value, by its identity."""

_WORD_KINDS = ("PERSON", "ADDRESS", "USERNAME", "SECRET")
_CODES_ONLY = bytes(
    32 if byte <= 32 or byte > 126 or byte in b"\"'`,;:=|()[]{}<>?\\" else byte
    for byte in range(256)
)
_GROUPS = pattern(r"[+(\d](?<![\w.-].)[\d() .-]{5,24}\d(?!\w)")
_DATE = pattern(rf"\b{DATE}(?!\d)")
_YEAR = pattern(r"(?:19|20)\d\d")


def worth_repeating(value: bytes, kind: str) -> bool:
    """Short values turn up by chance, and a value with a layout is found wherever it is."""
    if kind in ("EMAIL", "IP") or kind not in KINDS:
        return False
    if value.isalpha() or not value.isascii():
        return len(value) >= 2 if value.isascii() else len(value) >= 6
    return len(value) >= (4 if kind == "SECRET" else 5) and not _YEAR.fullmatch(value)


def repeats(view: View, lookup: Lookup, kinds: Container[str], only_words: bool) -> Iterator[Span]:
    """`kinds` are the types that `lookup` may give, which saves looking for the others."""
    if any(kind in kinds for kind in _WORD_KINDS):
        yield from _words(view.folded, lookup)
    if "PERSON" in kinds and HAN in view.folded:
        yield from _chinese_names(view.text, lookup)
    if only_words:
        return
    yield from _codes(view.folded, lookup)
    for match in _GROUPS.finditer(view.folded):
        if kind := lookup(identity.bare(match[0])) or lookup(identity.phone(match[0])):
            yield Span(*match.span(), kind)
    if "DOB" in kinds:
        for match in _DATE.finditer(view.folded):
            if lookup(identity.date(match[0])):
                yield Span(*match.span(), "DOB")


def _located(spaced: bytes, wanted: Container[bytes]) -> Iterator[tuple[int, bytes]]:
    tokens = spaced.split(b" ")
    starts = map(add, accumulate(map(len, tokens), initial=0), count())
    return ((start, token) for start, token in zip(starts, tokens, strict=False) if token in wanted)


def _words(folded: bytes, lookup: Lookup) -> Iterator[Span]:
    """An everyday word, such as "will", is a name again only with a capital in mid-sentence."""
    everyday = name_model().lexicon.everyday
    spaced = folded.translate(WORDS_ONLY)
    known = {
        word: kind
        for word in set(spaced.split()) - everyday
        if word.isalpha() and (kind := lookup(word.lower())) and (len(word) > 2 or word[0] < 97)
    }
    for start, word in _located(spaced, known) if known else ():
        before = folded[max(0, start - 4) : start].rstrip(b" *")
        if word.lower() not in everyday or (before and before[-1] not in b".!?\n"):
            yield Span(start, start + len(word), known[word], 9)


def _codes(folded: bytes, lookup: Lookup) -> Iterator[Span]:
    spaced = folded.translate(_CODES_ONLY)
    known = {
        token: kind
        for token in set(spaced.split()) - name_model().lexicon.plain
        if not token.rstrip(b".").isalpha() and (kind := lookup(identity.bare(token)))
    }
    for start, token in _located(spaced, known) if known else ():
        if known[token] != "PERSON":
            lead = len(token) - len(token.lstrip(b"*#@-"))
            end = len(token.rstrip(b".*" if known[token] == "SECRET" else b".*!"))
            yield Span(start + lead, start + end, known[token], 9)


def _chinese_names(text: str, lookup: Lookup) -> Iterator[Span]:
    for match in chinese.NAME.finditer(text):
        for end in (match.end(3), match.end(2)):
            if end > 0 and lookup(text[match.start() : end].encode()):
                yield Span(match.start(), end, "PERSON")
                break
