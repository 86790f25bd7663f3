"""The thread that closes quiet traces, scores them, and hands them to the hub."""

import logging
import sqlite3
from collections.abc import Sequence

from msgspec.structs import replace

from exporters.store.records import Closed, Earlier
from sampler.assembly.assembler import Due
from sampler.assembly.recent import Recent
from sampler.errors import UserError
from sampler.intake.inbox import Inbox
from sampler.intake.losses import Losses
from sampler.step import MAX_SPANS_PER_TRACE, Step
from sidescore.hub import Hub
from sidescore.pipeline import Pipeline

log = logging.getLogger(__name__)


class Engine:
    def __init__(
        self, pipeline: Pipeline, hub: Hub, inboxes: Sequence[Inbox], losses: Losses
    ) -> None:
        self.problem: str | None = None
        self._pipeline = pipeline
        self._hub = hub
        self._inboxes = inboxes
        self._losses = losses
        self._early_roots: Recent[str, Step] = Recent()

    def round(self, now: float) -> bool:
        """Do one batch from each inbox, and say whether more may be due. What fails stays due."""
        try:
            with self._hub.lock:
                behind = self._work(now)
        except Exception as error:
            known = isinstance(error, UserError | sqlite3.Error | OSError)
            problem = str(error) if known else f"internal error: {type(error).__name__}"
            if problem != self.problem:
                log.error(
                    "cannot store scores, and will keep trying: %s", problem, exc_info=not known
                )
            self.problem = problem
            return False
        self.problem = None
        return behind

    def _work(self, now: float) -> bool:
        behind = False
        for inbox in self._inboxes:
            assembler = inbox.assembler  # a rebalance may replace it meanwhile
            if dues := assembler.due(inbox.now()):
                done, batch = self._close(dues)
                scored = self._hub.record(batch, now) if batch else []
                assembler.postpone(due for due in dues if due.trace.id not in done)
                receipts = assembler.finish(done.values())
                try:
                    self._hub.alerting.observe(scored, now)
                finally:
                    inbox.release(receipts)
                behind |= assembler.has_more_due
        self._hub.alerting.observe([], now)
        if self._hub.judging:
            self._hub.judging.round(now)
        if losses := self._losses.take():
            self._hub.count_losses(losses)
        self._hub.tidy(now)
        return behind

    def _close(self, dues: list[Due]) -> tuple[dict[str, Due], list[Closed]]:
        known = self._hub.store.ledger.earlier([due.trace.id for due in dues])
        for due in dues:
            if due.trace.is_echo:
                self._pipeline.echoes.hear(due.trace)
        done, batch = {}, []
        for due in dues:
            trace, earlier = due.trace, known.get(due.trace.id)
            if earlier and (earlier.final or earlier.span_ids.issuperset(trace.steps)):
                batch += _late(due, earlier)
            elif closed := self._finish(due, earlier):
                batch.append(closed)
            else:
                continue
            done[trace.id] = due
        return done, batch

    def _finish(self, due: Due, earlier: Earlier | None) -> Closed | None:
        """A request can end before its model call does, and its root has the user and the route."""
        trace = due.trace
        if earlier and (root := self._early_roots.get(trace.id)):
            trace.steps.setdefault(root.id, root)
        if not due.final and not trace.is_whole:
            return None
        closed = self._pipeline.finish(trace)
        if earlier:
            closed.spans = len(trace.steps.keys() - earlier.span_ids)
        if not closed.final and (root := trace.root):
            self._early_roots.put(trace.id, replace(root, content=None))
        return closed


def _late(due: Due, earlier: Earlier) -> list[Closed]:
    """Spans that were resent change nothing. New ones are counted."""
    new = [span_id for span_id in due.trace.steps if span_id not in earlier.span_ids]
    # An endless trace's ids are not remembered without end.
    remembered = len(earlier.span_ids) < 2 * MAX_SPANS_PER_TRACE
    return [Closed(due.trace.id, b"".join(new) if remembered else b"", len(new))] if new else []
