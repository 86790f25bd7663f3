"""A text as the detectors read it: escapes decoded, letters folded, placeholders blanked."""

import html
import re
from collections.abc import Iterable
from urllib.parse import unquote

from sampler.redaction.folding import fold
from sampler.redaction.rewrite import Rewrite
from sampler.redaction.spans import Span

PLACEHOLDER = re.compile(r"\[([A-Z][A-Z0-9_]{0,31})_(?:[0-9a-f]{4}|[0-9a-f]{16})\]")
"""Any placeholder or pseudonym, with its type in group 1."""

MASKED, MASKED_NAME = b"\x01", b"\x02"

# A run of backslashes is one escape, which reads JSON inside JSON to any depth. Each branch
# starts with a literal, which lets `re` skip the text between them quickly.
_ESCAPES = (
    r"\\\\*+(?:u[0-9a-fA-F]{4}|x[0-9a-f]{2}|[nrtbf\"'/]|Users\\(?:\\\\\\|\\)?)?"
    r"|%(?:25)?(?:2[0-9B-Fb-f]|3[ADad]|40)|%[C-E][0-9A-F](?:%[89AB][0-9A-F]){1,2}"
    r"|&#?\w{2,7};"
)
_ESCAPE = re.compile(_ESCAPES)
_ESCAPE_OR_INVISIBLE = re.compile(
    "|".join([_ESCAPES, *"\u00ad\u200b\u200c\u200d\u2060\ufeff", *map(chr, range(0x300, 0x340))])
)
_LETTER_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": " ", "f": " ", "": "\\"}


def _decoded(escape: str) -> str:
    if escape[0] == "\\":
        body = escape.lstrip("\\")
        if len(body) <= 1:
            return _LETTER_ESCAPES.get(body, body)
        if body[0] == "U":
            return "/Users/"
        escape = chr(int(body[1:], 16))
        return "" if _ESCAPE_OR_INVISIBLE.match(escape) else escape
    if escape[0] == "%":
        return unquote(unquote(escape))
    return html.unescape(escape) if escape[0] == "&" else ""


class View:
    """`text` and `folded` have the same offsets."""

    __slots__ = ("_decoding", "folded", "text")

    def __init__(self, source: str) -> None:
        self._decoding = None
        self.text = source
        escape = _ESCAPE if source.isascii() else _ESCAPE_OR_INVISIBLE
        suspect = escape is not _ESCAPE or "\\" in source or "%" in source or "&" in source
        if suspect and (edits := [(*m.span(), _decoded(m[0])) for m in escape.finditer(source)]):
            self._decoding = Rewrite(source, edits)
            self.text = self._decoding.text
        if "[" in self.text:
            self.text = PLACEHOLDER.sub(_blank, self.text)
        self.folded = fold(self.text)

    def without(self, spans: Iterable[Span]) -> bytes:
        """`folded`, as if the spans were placeholders already."""
        folded = bytearray(self.folded)
        for start, end, kind, _ in spans:
            folded[start:end] = (MASKED_NAME if kind == "PERSON" else MASKED) * (end - start)
        return bytes(folded)

    def source_range(self, start: int, end: int) -> tuple[int, int]:
        return self._decoding.source_range(start, end) if self._decoding else (start, end)


def _blank(placeholder: re.Match[str]) -> str:
    return ("\x02" if placeholder[1] == "PERSON" else "\x01") * len(placeholder[0])
