"""What is known about words, and the features that the name model reads from them."""

import string
from collections.abc import Mapping
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.integer[Any]]

_WORD_BYTES = (string.ascii_letters + string.digits + "\x01\x02").encode()
"""A blanked placeholder counts as a word."""
WORDS_ONLY = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
"""A `translate` table after which `split` gives the words."""


def _classes(*groups: bytes) -> bytes:
    """A `translate` table that gives each byte the number of its group, or 0."""
    numbers = {byte: number for number, group in enumerate(groups, 1) for byte in group}
    return bytes(numbers.get(byte, 0) for byte in range(256))


_LETTER = _classes(
    string.ascii_lowercase.encode(), string.ascii_uppercase.encode(), b"0123456789", b"\1", b"\2"
)
_MARK = _classes(
    _WORD_BYTES, b" \t", b"\n\r", b"!?", b"([{<", b")]}>", b"*`", b"/\\", b"\x80\x81",
    *(bytes([mark]) for mark in b".,:;\"'-_@#=&|"),
)  # fmt: skip
LETTERS, _MARKS = max(_LETTER) + 1, max(_MARK) + 1
LOWER, UPPER = 1, 2
_SHORT = 4096
_MARGIN = b"\n" * 8

SLOTS = 1 << 20
ENDINGS = 1024
"""The first word classes stand for unknown words, by a hash of their last three letters."""
FIELD_SIZES = {"shape": LETTERS**2 * 16, "before": _MARKS**2, "after": _MARKS**2}

_SIZES = np.arange(4)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_LAST_BYTES = ~_FIRST_BYTES[::-1]
_MIX = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)


class Spelling:
    """The words of a text, and a hash of each that ignores case."""

    def __init__(self, folded: bytes) -> None:
        self.padded = _MARGIN + folded + _MARGIN
        self.letters = np.frombuffer(self.padded.translate(_LETTER), np.uint8)
        inside = self.letters != 0
        edges = (inside[1:] != inside[:-1]).nonzero()[0] + 1
        self.starts, self.ends = edges[::2], edges[1::2]
        self.lengths = self.ends - self.starts
        # The first and last eight bytes of every word are read at once, as numbers.
        eights: Ids = np.ndarray(len(self.padded) - 7, "<u8", self.padded.lower(), strides=(1,))
        head = eights[self.starts] & _FIRST_BYTES.take(self.lengths, mode="clip")
        tail = eights[self.ends - 8] & _LAST_BYTES.take(self.lengths, mode="clip")
        mixed = head * _MIX[0]
        mixed = (mixed ^ (mixed >> 29) ^ tail) * _MIX[1]
        hashes = ((mixed ^ (mixed >> 32)) * _MIX[2]).view(np.int64)
        self.slots = (hashes >> 44 & SLOTS - 1, hashes >> 24 & SLOTS - 1)
        """A word is in one of its two slots of the lexicon, known there by its fingerprint."""
        self.fingerprints = hashes >> 10 & 0x3FFF
        self.endings = ((tail >> 40) * _MIX[0] >> 54).view(np.int64)


class Words(NamedTuple):
    starts: Ids
    ends: Ids
    features: Ids
    """One row a field: word class, traits, shape, the marks before, the marks after."""
    candidates: Ids
    """The indexes of the words that could be names."""


class Lexicon:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.everyday = frozenset(arrays["everyday"].tobytes().split())
        """Words that are mostly written in lower case, and are then no names."""
        self.plain = self.everyday.union(arrays["plain"].tobytes().split())
        """Common words, as they are written, that are hardly ever names."""
        self._places = frozenset(arrays["places"].tobytes().split())
        self._fingerprints = arrays["fingerprints"]
        self._classes = arrays["classes"]
        self._traits = arrays["traits"]
        self._possible = arrays["possible"].ravel()  # By traits, then by first letter's class.

    def may_hold_names(self, folded: bytes) -> bool:
        """A quick look, which spares the model texts made of common words and numbers."""
        for word in filterfalse(self.plain.__contains__, folded.translate(WORDS_ONLY).split()):
            if len(word) > 2 and word.isalpha():
                # Georgia may be a person, but not after "in".
                only_place = word in self._places and len(folded) < _SHORT
                if not only_place or folded.count(b" in " + word) < folded.count(word):
                    return True
            elif len(word) == 2 and word.istitle() and word.isalpha():
                return True
        return False

    def words(self, folded: bytes, forget: NDArray[np.bool_] | None = None) -> Words:
        """Training sets `forget` for the words that should look unknown, by offset."""
        spelling = Spelling(folded)
        starts, ends, letters = spelling.starts, spelling.ends, spelling.letters
        first, second = spelling.slots
        slots = np.where(self._fingerprints.take(first) == spelling.fingerprints, first, second)
        slots *= self._fingerprints.take(slots) == spelling.fingerprints  # Slot 0 is empty.
        if forget is not None:
            slots *= ~forget[starts - len(_MARGIN)]
        classes, traits = self._classes.take(slots), self._traits.take(slots)

        initial, final = letters.take(starts), letters.take(ends - 1)
        capitals = np.add.reduceat(letters == UPPER, starts, dtype=np.intp)
        size = _SIZES.take(capitals, mode="clip") * 4 + _SIZES.take(
            spelling.lengths - 1, mode="clip"
        )
        marks = np.frombuffer(spelling.padded.translate(_MARK), np.uint8).astype(np.uint16)
        pairs = marks[:-1] * _MARKS + marks[1:]
        features = np.array(
            [
                np.where(classes, classes, spelling.endings * (initial <= UPPER)),
                traits,
                size * LETTERS**2 + (initial * LETTERS + final),
                pairs.take(starts - 2),
                pairs.take(ends),
            ]
        )
        possible = self._possible.take(features[1] * LETTERS + initial) & (final <= UPPER)
        return Words(starts - len(_MARGIN), ends - len(_MARGIN), features, possible.nonzero()[0])
