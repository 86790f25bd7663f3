"""What is known about words, and the features that the name model reads from them."""

import string
from collections.abc import Mapping
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.integer[Any]]

_WORD_BYTES = (string.ascii_letters + string.digits + "\x01\x02").encode()
WORDS_ONLY = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
"""A `translate` table after which `split` gives the words. A placeholder counts as one."""


def _classes(*groups: bytes) -> Ids:
    table = np.zeros(256, np.int32)
    for number, group in enumerate(groups, 1):
        table[list(group)] = number
    return table


_LETTER = _classes(
    string.ascii_lowercase.encode(), string.ascii_uppercase.encode(), b"0123456789", b"\1", b"\2"
)
_LOWER, _UPPER = 1, 2
_MARK = _classes(
    _WORD_BYTES, b" \t", b"\n\r", b"!?", b"([{<", b")]}>", b"*`", b"/\\", b"\x80\x81",
    *(bytes([mark]) for mark in b".,:;\"'-_@#=&|"),
)  # fmt: skip
_MARKS = int(_MARK.max()) + 1
_LETTERS = int(_LETTER.max()) + 1
_MARGIN = b"\n\n"

ENDINGS = 1021
"""The first word classes stand for unknown words, by a hash of their last three letters."""
FIELD_SIZES = {"shape": _LETTERS**3 * 4, "before": _MARKS**2, "after": _MARKS**2}


class Words(NamedTuple):
    starts: Ids
    ends: Ids
    features: Ids
    """One row a field: word class, traits, shape, the marks before, the marks after."""
    candidates: Ids
    """The indexes of the words that could be names."""


class Lexicon:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.plain = frozenset(arrays["plain"].tobytes().split())
        """Common words, as they are written, that are hardly ever names."""
        self.everyday = frozenset(arrays["everyday"].tobytes().split())
        """Words that are mostly written in lower case, and are then no names."""
        self._hashes = arrays["hash_steps"].cumsum(dtype=np.uint32)
        self._classes = arrays["classes"]
        self._traits = arrays["traits"]
        self._namelike = arrays["namelike"]

    def words(self, folded: bytes, forget: NDArray[np.bool_] | None = None) -> Words:
        """Training sets `forget` for the words that should look unknown, by offset."""
        padded = _MARGIN + folded + _MARGIN
        text = np.frombuffer(padded, np.uint8)
        letters, marks = _LETTER.take(text), _MARK.take(text)
        inside = letters > 0
        edges = (inside[1:] != inside[:-1]).nonzero()[0] + 1
        starts, ends = edges[::2], edges[1::2]

        spelled = padded.translate(WORDS_ONLY).lower().split()
        hashes = np.fromiter(map(crc32, spelled), np.uint32, len(spelled))
        rows = self._hashes.searchsorted(hashes)  # The last hash is the largest possible.
        known = self._hashes.take(rows) == hashes
        if forget is not None:
            known &= ~forget[starts - len(_MARGIN)]
        traits = self._traits.take(rows) * known
        classes = self._classes.take(rows) * known
        last = ends - 1
        lower = (text | 32).astype(np.int32)
        ending = (
            lower.take(last) + 31 * lower.take(last - 1) + 961 * lower.take(last - 2)
        ) % ENDINGS

        initial, final = letters.take(starts), letters.take(last)
        length = np.minimum(last - starts, 3) * (initial <= 3)
        features = np.array(
            [
                np.where(classes, classes, ending * (initial <= _UPPER)),
                traits,
                ((initial * _LETTERS + letters.take(starts + 1)) * _LETTERS + final) * 4 + length,
                marks.take(starts - 2) * _MARKS + marks.take(starts - 1),
                marks.take(ends) * _MARKS + marks.take(ends + 1),
            ]
        )
        possible = (initial == _UPPER) | ((initial == _LOWER) & self._namelike.take(traits))
        candidates = (possible & (final <= _UPPER)).nonzero()[0]
        return Words(starts - len(_MARGIN), ends - len(_MARGIN), features, candidates)
