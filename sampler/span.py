"""A span or log record as it came off the wire. It is raw, so it never leaves memory."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct


class Event(Struct, gc=False):
    name: str
    time: int
    attributes: dict[str, Any]


class Origin(Struct):
    """What the spans of one resource and scope share."""

    scope: str
    resource: dict[str, Any]
    unwrap: Callable[[Any], Any]
    """Makes an attribute's value plain. Most are never read, so none is decoded before that."""


class Span(Struct, gc=False):
    """A log record is a span with one event, whose parent is the span that it describes."""

    origin: Origin
    trace_id: bytes
    span_id: bytes
    parent_id: bytes
    name: str
    start: int
    """Nanoseconds since the epoch."""
    end: int
    attributes: dict[str, Any]
    events: Sequence[Event] = ()
    flags: int = 0
    error: str | None = None
    """The status message if the status is an error."""
    dropped_attributes: int = 0
    is_client: bool = False
    is_log: bool = False

    @property
    def has_remote_parent(self) -> bool:
        return self.flags & 0x300 == 0x300
