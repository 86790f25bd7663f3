"""A text with some ranges replaced, which can tell where each part came from."""

from bisect import bisect_left, bisect_right
from functools import cached_property

Edit = tuple[int, int, str]


class Rewrite:
    def __init__(self, source: str, edits: list[Edit]) -> None:
        """The edits are in order and do not overlap."""
        self.edits = edits
        pieces: list[str] = []
        done = 0
        for start, end, new in edits:
            pieces += source[done:start], new
            done = end
        self.text = "".join(pieces) + source[done:]

    def source_range(self, start: int, end: int) -> tuple[int, int]:
        """A range that touches a replacement gets all that it replaced."""
        if first := bisect_right(self._new_starts, start):
            old_start, old_end, new = self.edits[first - 1]
            past = start - self._new_starts[first - 1] - len(new)
            start = old_start if past < 0 else old_end + past
        last = bisect_left(self._new_starts, end)
        while self._new_starts[last : last + 1] == [end] and not self.edits[last][2]:
            last += 1  # What was deleted at the end, such as an accent, goes with the range.
        if last:
            _, old_end, new = self.edits[last - 1]
            end = old_end + max(0, end - self._new_starts[last - 1] - len(new))
        return start, end

    @cached_property
    def _new_starts(self) -> list[int]:
        starts, shift = [], 0
        for start, end, new in self.edits:
            starts.append(start + shift)
            shift += len(new) - (end - start)
        return starts
