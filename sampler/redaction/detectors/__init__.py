"""Detectors of everything that has a layout or follows a cue word."""

import re2

from sampler.redaction.detectors import addresses, chinese, cued_numbers, cued_text, numbers, shapes
from sampler.redaction.detectors.detector import RE2_OPTIONS, Detector, linear
from sampler.redaction.spans import Span
from sampler.redaction.view import View

_DETECTORS: list[Detector] = [
    *shapes.DETECTORS,
    *numbers.DETECTORS,
    *cued_numbers.DETECTORS,
    *cued_text.DETECTORS,
    *addresses.DETECTORS,
    *chinese.DETECTORS,
]


class Scanner:
    """One RE2 pass tells which detectors have anything to look at. Mostly, none has."""

    def __init__(self) -> None:
        self._anchors = [linear(detector.anchor) for detector in _DETECTORS]
        self._present = re2.Set.SearchSet(RE2_OPTIONS)
        for detector in _DETECTORS:
            self._present.Add((detector.hint or detector.anchor).encode())
        self._long_number = self._present.Add(rb"\d(?:[A-Z ()./-]{0,4}\d){4}")
        self._present.Compile()

    def scan(self, view: View) -> list[Span]:
        spans: list[Span] = []
        present = self._present.Match(view.folded) or ()
        for index in present:
            if index == self._long_number:
                continue
            detector, search = _DETECTORS[index], self._anchors[index].search
            if detector.long_number and self._long_number not in present:
                continue
            position = 0
            while anchor := search(view.folded, position):
                start, end = anchor.span()
                spans += detector.read(view, start, end)
                position = max(start + 1, end - detector.overlap)
        return spans
