"""Detectors of everything that has a layout or follows a cue word."""

import re2

from sampler.redaction.detectors import addresses, chinese, cues, numbers, shapes
from sampler.redaction.detectors.detector import Detector
from sampler.redaction.spans import Span
from sampler.redaction.view import View

_DETECTORS: list[Detector] = [
    *shapes.DETECTORS,
    *numbers.DETECTORS,
    *cues.DETECTORS,
    *addresses.DETECTORS,
    *chinese.DETECTORS,
]


class Scanner:
    """One RE2 pass tells which detectors have anything to look at. Mostly, none has."""

    def __init__(self) -> None:
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.longest_match = options.never_capture = True
        self._anchors = [re2.compile(d.anchor.encode(), options) for d in _DETECTORS]
        self._present = re2.Set.SearchSet(options)
        for detector in _DETECTORS:
            self._present.Add((detector.hint or detector.anchor).encode())
        self._present.Compile()

    def scan(self, view: View) -> list[Span]:
        spans: list[Span] = []
        for index in sorted(self._present.Match(view.folded) or ()):
            read = _DETECTORS[index].read
            for anchor in self._anchors[index].finditer(view.folded):
                spans += read(view, *anchor.span())
        return spans
