"""What OTLP over HTTP and over gRPC share: take a request, and answer once it is on disk."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from google.protobuf.message import Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from sampler.door import Admitted, Door
from sampler.intake import otlp
from sampler.intake.losses import Losses
from sampler.intake.refusals import Overloaded, Refusal, TooLarge, Unauthorized, Unwritable
from sampler.intake.spool import Spool
from sampler.step import Fragment

log = logging.getLogger(__name__)

RETRY_SECONDS = 2


class Receiver:
    def __init__(
        self,
        door: Door,
        spool: Spool,
        losses: Losses,
        max_bytes: int,
        is_allowed: Callable[[str | None], bool],
    ) -> None:
        self.max_bytes = max_bytes
        self.problem: str | None = None
        """Why the last commit failed."""
        self._door = door
        self._spool = spool
        self._losses = losses
        self._is_allowed = is_allowed
        self._bytes_held = 0
        # Two, so that one huge request does not hold up the rest.
        self._readers = ThreadPoolExecutor(2, "door")
        self._writer = ThreadPoolExecutor(1, "spool")
        self._uncommitted: list[Fragment] = []
        self._next_commit: asyncio.Task[None] | None = None
        self._committing = asyncio.Lock()

    @contextmanager
    def request(self, authorization: str | None) -> Iterator[Callable[[int], None]]:
        """Admit one request, and count its refusal. Call what this yields for each chunk read."""
        size = 0

        def hold(more: int) -> None:
            nonlocal size
            size, self._bytes_held = size + more, self._bytes_held + more
            self.check_size(size)
            if self._bytes_held > self.max_bytes and self._bytes_held > size:
                raise Overloaded("too many requests at once")

        try:
            if not self._is_allowed(authorization):
                raise Unauthorized("send the intake token as `Authorization: Bearer TOKEN`")
            if self._spool.assembler.fullness >= 1:
                raise Overloaded("scoring is behind")
            yield hold
        except Refusal as refusal:
            self._losses.add("requests", {refusal.label: 1})
            raise
        finally:
            self._bytes_held -= size

    def check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise TooLarge(f"a request may be at most {self.max_bytes >> 20} MiB, uncompressed")

    async def receive(self, body: Callable[[], bytes], signal: otlp.Signal, json: bool) -> Message:
        """Return OTLP's response. `body` runs off the event loop, so it may decompress."""

        def admit() -> Admitted:
            return self._door.admit(otlp.decode(body(), signal, json=json))

        admitted = await asyncio.get_running_loop().run_in_executor(self._readers, admit)
        if admitted.fragments:
            self._uncommitted += admitted.fragments
            self._next_commit = self._next_commit or asyncio.create_task(self._commit())
            await asyncio.shield(self._next_commit)
        if admitted.rejected:
            self._losses.add("spans", admitted.rejected)
        return _response(signal, admitted)

    async def _commit(self) -> None:
        """Requests that come during one commit share the next."""
        async with self._committing:
            fragments, self._uncommitted, self._next_commit = self._uncommitted, [], None
            try:
                loop = asyncio.get_running_loop()
                await loop.run_in_executor(self._writer, self._spool.append, fragments)
            except sqlite3.Error as error:
                if not self.problem:
                    log.error("cannot write to the data folder, so senders must retry: %s", error)
                self.problem = str(error)
                raise Unwritable("the data folder cannot be written to") from None
            self.problem = None

    def close(self) -> None:
        self._readers.shutdown()
        self._writer.shutdown()


def _response(signal: otlp.Signal, admitted: Admitted) -> Message:
    response = ExportTraceServiceResponse() if signal == "traces" else ExportLogsServiceResponse()
    if admitted.rejected:
        field = "rejected_spans" if signal == "traces" else "rejected_log_records"
        setattr(response.partial_success, field, admitted.rejected.total())
        reasons = (f"{count}: {reason}" for reason, count in admitted.rejected.items())
        response.partial_success.error_message = "; ".join(reasons)
    return response
