"""The one set of queries that the commands and the API share."""

import functools
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from exporters.drift import Alert, Report
from exporters.golden.cases import Case, State
from exporters.judging.agreement import Calibration
from exporters.judging.report import JudgingReport
from exporters.store.counts import Counts
from exporters.store.interactions import Label, Subject
from exporters.store.records import Closed
from sampler.assembly.builder import Dropped
from sampler.assembly.trace import Trace
from sampler.errors import UserError
from sampler.intake.inbox import Inbox
from sampler.intake.kafka.status import KafkaStatus
from sampler.scrubber import Scrubber
from scorers.score import Scored
from sidescore.hub import Hub

P = ParamSpec("P")
T = TypeVar("T")

QUERIES: dict[str, Callable[..., Any]] = {}


def query(method: Callable[Concatenate["Desk", P], T]) -> Callable[Concatenate["Desk", P], T]:
    """Mark a method that the API serves. Its arguments and result must fit in JSON."""

    @functools.wraps(method)
    def locked(desk: "Desk", /, *args: P.args, **kwargs: P.kwargs) -> T:
        with desk.hub.lock:
            return method(desk, *args, **kwargs)

    QUERIES[method.__name__] = locked
    return locked


class Live(Struct):
    """What only a running sidecar knows."""

    http: str
    grpc: str
    sampling_ceiling: float
    problems: list[str]
    kafka: KafkaStatus | None


class Status(Counts, kw_only=True):
    pending: int
    """Traces that were accepted, and are not yet through the scorers."""
    cases: dict[str, int]
    alerts: list[Alert]
    drift: Report
    judging: JudgingReport | None
    calibrations: dict[str, Calibration]
    store_bytes: int
    live: Live | None


class Fate(Struct):
    """What became of one trace."""

    pending: bool
    closed: bool
    dropped: str | None
    scored: Scored | None
    labels: list[Label]
    judges: dict[str, bool]
    """For each judged scorer, whether the trace waits for it."""


class Erased(Struct):
    interactions: int
    cases: int
    pending: int


class Desk:
    def __init__(
        self,
        hub: Hub,
        inboxes: Sequence[Inbox],
        scrubber: Callable[[], Scrubber],
        live: Callable[[], Live | None] = lambda: None,
    ) -> None:
        self.hub = hub
        self._inboxes = inboxes
        self._scrubber = scrubber
        self._live = live

    @query
    def status(self) -> Status:
        return Status(
            **asdict(self.hub.counts),
            pending=sum(len(inbox.assembler) for inbox in self._inboxes),
            cases=self.hub.store.cases.count(),
            alerts=self.hub.alerting.open_alerts(),
            drift=self.hub.alerting.watch.report(time.time()),
            judging=self.hub.judging_report(time.time()),
            calibrations=dict(self.hub.alerting.calibrations),
            store_bytes=self.hub.store_bytes,
            live=self._live(),
        )

    @query
    def trace(self, trace_id: str) -> Fate:
        store, trace_id = self.hub.store, self._as_stored("trace_id", trace_id)
        earlier = store.ledger.earlier([trace_id], recent=False).get(trace_id)
        judged = self.hub.judged_scorers
        return Fate(
            pending=any(trace_id in inbox.assembler for inbox in self._inboxes),
            closed=earlier is not None,
            dropped=earlier.dropped if earlier else None,
            scored=store.interactions.get(trace_id),
            labels=store.interactions.labels(trace_id),
            judges=dict.fromkeys(judged, False)
            | dict.fromkeys(store.judge_queue.of(trace_id), True),
        )

    @query
    def search(self, subject: Subject, value: str) -> list[Scored]:
        """The latest interactions of a user or session, by its raw id or its pseudonym."""
        return self.hub.store.interactions.of(subject, self._as_stored(subject, value))

    @query
    def page(self, after: tuple[float, str]) -> list[Scored]:
        return self.hub.store.interactions.page(after)

    def scored(self, since: float | None) -> Iterator[list[Scored]]:
        """The stored interactions in order of time, without their text."""
        after = (-1e18 if since is None else since, "")
        while page := self.page(after):
            yield page
            after = (page[-1].interaction.time, page[-1].interaction.trace_id)

    @query
    def backfill(self, batch: list[Closed]) -> int:
        return self.hub.backfill(batch, time.time())

    @query
    def label(self, trace_id: str, scorer: str, passed: bool, labeller: str) -> None:
        store, trace_id = self.hub.store, self._as_stored("trace_id", trace_id)
        scored = store.interactions.get(trace_id)
        if scored is None:
            raise UserError(f"the store holds no interaction of trace {trace_id}")
        # A judge sees few traces, and `calibrate` can show it any other.
        if scorer not in (*scored.scores, *self.hub.judged_scorers):
            raise UserError(f"that trace has no {scorer} score, only {', '.join(scored.scores)}")
        with store.transaction():
            store.interactions.label(Label(time.time(), trace_id, scorer, passed, labeller))

    @query
    def labelled(self, scorer: str) -> list[tuple[Scored, dict[str, bool]]]:
        """The interactions with labels for a scorer, each with those by labeller."""
        labels = self.hub.store.interactions.labels_for(scorer)
        stored = self.hub.store.interactions.read(list(labels))
        return [(stored[id_], given) for id_, given in labels.items() if id_ in stored]

    @query
    def calibrated(self, scorer: str, calibration: Calibration) -> bool:
        return self.hub.alerting.calibrated(scorer, calibration, time.time())

    @query
    def cases(self, states: list[State]) -> list[Case]:
        return self.hub.store.cases.read(states)

    @query
    def review(self, case_ids: list[str], state: State) -> None:
        with self.hub.store.transaction():
            for case_id in case_ids:
                self.hub.store.cases.review(case_id, state)

    @query
    def alerts(self) -> list[Alert]:
        """The open ones and the latest others, the newest first."""
        every = self.hub.store.alerts(limit=200) + self.hub.alerting.open_alerts()
        return sorted({alert.id: alert for alert in every}.values(), key=lambda alert: -alert.time)

    @query
    def accept_alert(self, alert_id: str) -> Alert:
        return self.hub.alerting.accept(alert_id, time.time())

    @query
    def forget(self, subject: Subject, value: str) -> Erased:
        stored = self._as_stored(subject, value)

        def is_theirs(trace: Trace) -> bool:
            if subject == "trace_id":
                return trace.id == stored
            return any(getattr(step, subject) == stored for step in trace.steps.values())

        pending = 0
        for inbox in self._inboxes:
            assembler = inbox.assembler
            if dues := assembler.find(is_theirs):
                # Closed, so that the rest of their spans make no interaction either.
                reason = Dropped.FORGOTTEN.value
                closed = [Closed(d.trace.id, b"", 0, dropped=reason) for d in dues]
                self.hub.record(closed, time.time())
                inbox.release(assembler.finish(dues))
                pending += len(dues)
        if self.hub.judging:
            self.hub.judging.forget(subject, stored)
        if self.hub.books:
            self.hub.books.forget(subject, stored)
        return Erased(*self.hub.store.retention.forget(subject, stored), pending)

    def _as_stored(self, subject: Subject, value: str) -> str:
        scrubber = self._scrubber()
        if subject == "trace_id":
            return scrubber.trace_id(value)
        return scrubber.pseudonym(subject.removesuffix("_id").upper(), value.strip())
