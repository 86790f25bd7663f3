"""What goes into the store, and what it remembers."""

from msgspec import Struct

from scorers.score import Scored

SPAN_ID_BYTES = 8


class Closed(Struct, gc=False):
    """A trace that is done with: scored, dropped, or neither if its spans came after that."""

    trace_id: str
    span_ids: bytes
    """Those that were not seen before, end to end."""
    spans: int
    scored: Scored | None = None
    dropped: str | None = None
    final: bool = True
    """False if later spans may still make an interaction of it."""


class Earlier(Struct):
    """What was stored under a trace id before."""

    span_ids: set[bytes] = set()
    dropped: str | None = None
    final: bool = False
