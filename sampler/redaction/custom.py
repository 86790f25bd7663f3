"""What the user adds to detection, and what they exempt from it."""

import re
from typing import Any

import re2

from sampler.redaction.identity import bare, identity, phone
from sampler.redaction.settings import RedactionSettings, compiled
from sampler.redaction.spans import Span
from sampler.redaction.view import View

_SURROGATE = re.compile("[\ud800-\udfff]")
# A match is cut at quotes and placeholders, and trimmed of JSON's punctuation.
_PIECE = re.compile(r'[^\s,:\[\]{}"\x01\x02](?:[^"\x01\x02]*[^\s,:\[\]{}"\x01\x02])?')


class Custom:
    def __init__(self, settings: RedactionSettings) -> None:
        self._patterns = {kind: compiled(source) for kind, source in settings.patterns.items()}
        self._disabled = frozenset(settings.disable)
        literals = [f"(?i){re2.escape(value)}" for value in settings.allow]
        self._allowed = [compiled(source) for source in (*literals, *settings.allow_patterns)]
        folded = [View(value).folded for value in settings.allow]
        self._allowed_phones = {phone(value) for value in folded if bare(value).isdigit()}

    def matches(self, view: View) -> list[Span]:
        return [
            Span(*piece.span(), kind, -1)
            for kind, pattern in self._patterns.items()
            for start, end in _ranges(pattern, view, group=min(1, pattern.groups))
            for piece in _PIECE.finditer(view.text, start, end)
        ]

    def wanted(self, view: View, spans: list[Span]) -> list[Span]:
        if self._disabled:
            spans = [span for span in spans if span.kind not in self._disabled]
        if not self._allowed:
            return spans
        allowed = bytearray(len(view.text))
        for pattern in self._allowed:
            for start, end in _ranges(pattern, view, group=0):
                allowed[start:end] = b"\1" * (end - start)
        return [
            span
            for span in spans
            if 0 in allowed[span.start : span.end]
            and not (span.kind == "PHONE" and identity(view, span) in self._allowed_phones)
        ]


def _ranges(pattern: Any, view: View, group: int) -> list[tuple[int, int]]:
    text = view.text if view.text.isascii() else _SURROGATE.sub("\ufffd", view.text)
    return [match.span(group) for match in pattern.finditer(text)]
