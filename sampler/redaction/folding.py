"""Folds any text to one byte a character, so that plain ASCII patterns serve every language."""

import unicodedata
from itertools import chain

import numpy as np
from numpy.typing import NDArray

HAN = 0x80
"""A Chinese, Japanese or Korean character."""
CASELESS = 0x81
"""A letter of another script without capitals, such as Arabic or Devanagari."""
SYMBOL = 0x82

_LOOKALIKES = dict(
    zip(
        "ßøłđðþæœıħабвгдежзиклмнопрстуфхцчшщъыьэюяієґјљњћђџαβγδεζηθικλμνξοπρσςτυφχψω"
        "‘’‚ʼ“”„«»‐‑‒–−。、·•€£¥₹",
        "solddtaoihabvgdezziklmnoprstufhccssyyyeuaiegjlncddavgdezitiklmnxoprsstyfhpo"
        '\'\'\'\'"""""-----.,**$$$$',
        strict=True,
    )
)
_ALPHABETS = (range(0x80, 0x590), range(0x1E00, 0x2070), range(0x20A0, 0x20C0))
_WIDE = (range(0x3000, 0x3003), range(0xFF01, 0xFF5F))
_DIGITS = (range(0x660, 0x66A), range(0x6F0, 0x6FA), range(0x966, 0x970))


def _folded(char: str) -> int:
    if char.isdecimal():
        return ord("0") + int(char)
    if char.isspace():
        return ord(" ")
    base = unicodedata.normalize("NFKD" if char.isalpha() or char > "\uff00" else "NFD", char)[0]
    plain = _LOOKALIKES.get(base.lower(), base)
    if not plain.isascii():
        if not char.isalpha():
            return SYMBOL
        plain = "x"
    return ord(plain.upper() if char.isupper() else plain)


def _table() -> NDArray[np.uint8]:
    table = np.full(0x10000, SYMBOL, np.uint8)
    table[:0x80] = range(0x80)
    table[0x5D0:0x60C] = table[0x620:0x1100] = CASELESS
    table[0x3040:0xD7B0] = HAN
    for code in chain(*_ALPHABETS, *_WIDE, *_DIGITS):
        table[code] = _folded(chr(code))
    return table


_TABLE = _table()


def fold(text: str) -> bytes:
    """Drops accents, spells Cyrillic and Greek in Latin letters, and keeps case and offsets."""
    if text.isascii():
        return text.encode()
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    return _TABLE.take(codes, mode="clip").tobytes()
