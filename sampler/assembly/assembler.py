"""Holds each trace's fragments until it has gone quiet. It goes by arrival, never by span times."""

import threading
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Generic, TypeVar

from msgspec import Struct
from pydantic import Field

from sampler.assembly.trace import Trace
from sampler.settings import Settings
from sampler.step import decode_fragment

Receipt = TypeVar("Receipt")

MAX_TRACE_BYTES = 16 << 20
_BOOKKEEPING_BYTES = 400
_BATCH_TRACES = 2000
_BATCH_BYTES = 4 << 20


class AssemblySettings(Settings):
    quiet_seconds: float = Field(default=10, ge=0)
    """How long after its last span a trace with a root is scored. SDKs flush every 5 seconds."""
    rootless_seconds: float = Field(default=120, ge=0)
    """The same for a trace whose root has not come. Raise it if one step can take longer."""
    longest_seconds: float = Field(default=3600, gt=0)
    """A trace that never goes quiet is scored this long after its first span."""
    buffer_mib: int = Field(default=128, ge=1)
    """Memory for open traces. From half full the sample rate falls; when full, senders wait."""


class _Open(Struct, Generic[Receipt], gc=False):
    first: float
    last: float
    size: int
    pieces: list[tuple[bytes, Receipt]]


class Due(Struct, gc=False):
    trace: Trace
    pieces: int
    final: bool
    """It may wait no longer, even if it is not whole."""


class Assembler(Generic[Receipt]):
    """Fragments stay until `finish`, so a failure to store them loses nothing. Thread-safe."""

    def __init__(self, settings: AssemblySettings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        # Both are in order of last arrival.
        self._fresh: dict[str, _Open[Receipt]] = {}
        self._waiting: dict[str, _Open[Receipt]] = {}
        self._bytes = 0
        self.has_more_due = False

    def __len__(self) -> int:
        with self._lock:
            return len(self._fresh) + len(self._waiting)

    def __contains__(self, trace_id: str) -> bool:
        with self._lock:
            return trace_id in self._fresh or trace_id in self._waiting

    @property
    def fullness(self) -> float:
        return self._bytes / (self._settings.buffer_mib << 20)

    def add(self, pieces: Iterable[tuple[str, bytes, Receipt]], arrived: float) -> None:
        """Take encoded fragments, each with its trace id and a receipt to give back when done."""
        with self._lock:
            for trace_id, data, receipt in pieces:
                held = self._fresh.get(trace_id) or self._waiting.pop(trace_id, None)
                if held is None:
                    held = _Open(arrived, arrived, 0, [])
                elif not self._is_endless(held):
                    self._fresh.pop(trace_id, None)
                    held.last = arrived
                self._fresh[trace_id] = held
                held.pieces.append((data, receipt))
                held.size += len(data) + _BOOKKEEPING_BYTES
                self._bytes += len(data) + _BOOKKEEPING_BYTES

    def due(self, now: float) -> list[Due]:
        """A batch of the traces that have gone quiet. Under pressure, none waits for its root."""
        quiet = self._settings.quiet_seconds
        patience = quiet if self.fullness > 0.9 else max(quiet, self._settings.rootless_seconds)
        chosen: list[tuple[str, list[tuple[bytes, Receipt]], bool]] = []
        size = 0
        with self._lock:
            for traces, wait in ((self._waiting, patience), (self._fresh, quiet)):
                for trace_id, held in traces.items():
                    self.has_more_due = len(chosen) >= _BATCH_TRACES or size > _BATCH_BYTES
                    if self.has_more_due or held.last + wait > now:
                        break
                    final = held.last + patience <= now or self._is_endless(held)
                    chosen.append((trace_id, held.pieces[:], final))
                    size += held.size
        return [Due(_trace(id_, pieces), len(pieces), final) for id_, pieces, final in chosen]

    def find(self, matches: Callable[[Trace], bool]) -> list[Due]:
        with self._lock:
            every = chain(self._fresh.items(), self._waiting.items())
            held = [(trace_id, each.pieces[:]) for trace_id, each in every]
        dues = (Due(_trace(trace_id, pieces), len(pieces), True) for trace_id, pieces in held)
        return [due for due in dues if matches(due.trace)]

    def postpone(self, dues: Iterable[Due]) -> None:
        """Give these the longer wait."""
        with self._lock:
            for due in dues:
                held = self._fresh.get(due.trace.id)
                if held and len(held.pieces) == due.pieces:
                    self._waiting[due.trace.id] = self._fresh.pop(due.trace.id)

    def finish(self, dues: Iterable[Due]) -> list[Receipt]:
        """Let go of what these held when they came due, and return its receipts."""
        receipts = []
        with self._lock:
            for due in dues:
                traces = self._fresh if due.trace.id in self._fresh else self._waiting
                held = traces[due.trace.id]
                for data, receipt in held.pieces[: due.pieces]:
                    held.size -= len(data) + _BOOKKEEPING_BYTES
                    self._bytes -= len(data) + _BOOKKEEPING_BYTES
                    receipts.append(receipt)
                del held.pieces[: due.pieces]
                if not held.pieces:
                    del traces[due.trace.id]
        return receipts

    def _is_endless(self, held: _Open[Receipt]) -> bool:
        too_long = held.last - held.first > self._settings.longest_seconds
        return too_long or held.size > MAX_TRACE_BYTES


def _trace(trace_id: str, pieces: list[tuple[bytes, Receipt]]) -> Trace:
    return Trace.of(trace_id, (decode_fragment(data) for data, _ in pieces))
