"""How far one partition has been read, and how far it may be committed."""

from collections import deque
from dataclasses import dataclass, field


@dataclass(slots=True)
class Held:
    """A record that was read."""

    offset: int
    open_traces: int


@dataclass
class Partition:
    read_until: float
    """Every record that arrived before this moment has been read."""
    lag: int = 0
    committed: int | None = None
    _held: deque[Held] = field(default_factory=deque)
    _next: int | None = None

    def hold(self, offset: int, traces: int) -> Held:
        held = Held(offset, traces)
        self._held.append(held)
        self._next = offset + 1
        return held

    def reached(self, position: int) -> None:
        """Offsets have gaps, and a new group needs its starting point committed."""
        self._next = position

    def safe_offset(self) -> int | None:
        """The oldest record of any trace that is not finished."""
        while self._held and not self._held[0].open_traces:
            self._held.popleft()
        return self._held[0].offset if self._held else self._next
