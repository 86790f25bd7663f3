"""Finds values again where no cue gives them away, once they are known from another place."""

from collections.abc import Callable, Container, Iterator, Mapping
from itertools import accumulate, compress, count
from operator import add

from sampler.redaction import identity
from sampler.redaction.detectors import chinese
from sampler.redaction.detectors.detector import linear, pattern
from sampler.redaction.detectors.notation import DATE
from sampler.redaction.folding import HAN
from sampler.redaction.lexicon import WORDS_ONLY
from sampler.redaction.names import AFTER_NO_NAME, name_model
from sampler.redaction.spans import KINDS, Span

Lookup = Callable[[bytes], str | None]
"""Gives the type of a known value, by its identity."""

_FEW = 200
_CODES_ONLY = bytes(
    32 if byte <= 32 or byte > 126 or byte in b"\"'`,;:=|()[]{}<>?\\" else byte
    for byte in range(256)
)
_GROUPS = pattern(r"[+(\d](?<![\w.-].)[\d() .-]{5,24}\d(?!\w)")
_DATE = linear(rf"\b{DATE}")
_YEAR = pattern(r"(?:19|20)\d\d")


def worth_repeating(value: bytes, kind: str) -> bool:
    """Short values turn up by chance, and a value with a layout is found wherever it is."""
    if kind in ("EMAIL", "IP") or kind not in KINDS:
        return False
    if value.isalpha() or not value.isascii():
        return len(value) >= 2 if value.isascii() else len(value) >= 6
    return len(value) >= (4 if kind == "SECRET" else 5) and not _YEAR.fullmatch(value)


def repeats_of(known: Mapping[bytes, str], text: str, folded: bytes) -> Iterator[Span]:
    """As `repeats`, for values at hand. Most numbers occur once, which a quick search shows."""
    if len(known) < _FEW and not all(map(bytes.isalpha, known)):
        squeezed = identity.bare(folded)
        known = {
            value: kind
            for value, kind in known.items()
            if value.isalpha() or not value.isascii() or value.rpartition(b"/")[2] in squeezed
        }
    forms = {(kind, value.isalpha()) for value, kind in known.items()}
    return repeats(text, folded, known.get, forms)


def repeats(
    text: str, folded: bytes, lookup: Lookup, forms: set[tuple[str, bool]]
) -> Iterator[Span]:
    """`forms` has each known value's type, and whether it is a word. No other form is sought."""
    others = {kind for kind, is_word in forms if not is_word}
    if any(is_word for _, is_word in forms):
        yield from _words(folded, lookup)
    if "PERSON" in others and HAN in folded:
        yield from _chinese_names(text, lookup)
    if "DOB" in others:
        for match in _DATE.finditer(folded):
            if lookup(identity.date(match[0])):
                yield Span(match.start(), match.end(), "DOB", 9)
    if others - {"PERSON", "DOB", "PHONE", "CARD"}:
        yield from _codes(folded, lookup)
    if others - {"PERSON", "DOB"}:
        for match in _GROUPS.finditer(folded):
            if kind := lookup(identity.bare(match[0])) or lookup(identity.phone(match[0])):
                yield Span(*match.span(), kind, 9)


def _located(spaced: bytes, wanted: Container[bytes]) -> Iterator[tuple[int, bytes]]:
    tokens = spaced.split(b" ")
    starts = map(add, accumulate(map(len, tokens), initial=0), count())
    return compress(zip(starts, tokens, strict=False), map(wanted.__contains__, tokens))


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
        end, kind = start + len(word), known[word]
        if AFTER_NO_NAME.match(folded, end) or (
            kind == "PERSON" and word.isupper() and len(word) < 4
        ):
            continue
        before = folded[max(0, start - 4) : start].rstrip(b" *")
        if word.lower() not in everyday or (before and before[-1] not in b".!?\n"):
            yield Span(start, end, kind, 9)


def _codes(folded: bytes, lookup: Lookup) -> Iterator[Span]:
    spaced = folded.translate(_CODES_ONLY)
    known = {
        token: kind
        for token in set(spaced.split()) - name_model().lexicon.plain
        if len(token) > 3
        and not token.rstrip(b".").isalpha()
        and (kind := lookup(identity.bare(token)))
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
