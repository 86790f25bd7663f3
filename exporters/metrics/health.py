"""The sidecar's own state, and its all-time counts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from exporters.drift.alert import Alert
from exporters.events import EvaluationEvents
from exporters.judging.agreement import Calibration
from exporters.judging.report import JudgingReport, kappas
from exporters.store.counts import Counts, Table
from exporters.webhook import Webhook
from sampler.assembly.builder import Dropped
from sampler.door import ENDLESS, NO_IDS, UNREADABLE
from sampler.intake.refusals import Refusal, Undecodable
from sampler.interaction import Gap
from scorers.score import Outcome

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

# What intake counts, our name for it, and the reasons that start at zero.
_REJECTED = {
    "requests": ("requests", [refusal.label for refusal in Refusal.__subclasses__()]),
    "spans": ("spans", [UNREADABLE, NO_IDS, ENDLESS]),
    "Kafka records": ("kafka_records", [Undecodable.label]),
}


@dataclass
class Health:
    """As of the sidecar's last round of work."""

    counts: Counts = field(default_factory=Counts)
    alerts: Sequence[Alert] = ()
    scorers: Mapping[str, str] = field(default_factory=dict)
    """Each active scorer's kind, by its name."""
    pending: int = 0
    sampling_ceiling: float = 1.0
    buffer_fullness: float = 0.0
    store_bytes: int = 0
    store_limit_bytes: int = 0
    kafka_lag: int | None = None
    kafka_failing: bool = False
    webhook: Webhook | None = None
    events: EvaluationEvents | None = None
    judging: JudgingReport | None = None
    calibrations: Mapping[str, Calibration] = field(default_factory=dict)
    last_round: float = 0.0
    """0 while scores cannot be stored."""

    def collect(self) -> Iterator[Metric]:
        yield from self._intake()
        yield from self._scores()
        yield from self._state()
        yield from self._connections()
        yield kappas(self.calibrations)
        if self.judging:
            yield from self.judging.collect()

    def _intake(self) -> Iterator[Metric]:
        counts = self.counts
        yield _counter("spans", "Spans and log records taken in, each once.", counts.spans)
        yield _counter("late_spans", "Spans that came after their trace closed.", counts.late_spans)
        yield _counter("interactions", "Traces with a model call.", counts.interactions)
        about = "Interactions whose text was not scored."
        yield _by_reason("unscored_interactions", about, counts.unscored, Gap)
        about = "Traces that are no interaction."
        yield _by_reason("dropped_traces", about, counts.dropped, Dropped)
        for what, (name, reasons) in _REJECTED.items():
            about = f"The {what} that intake turned away."
            yield _by_reason(f"rejected_{name}", about, counts.rejected.get(what, {}), reasons)

    def _scores(self) -> Iterator[Metric]:
        scores = {
            scorer: {**dict.fromkeys(OUTCOMES, 0), **self.counts.scores.get(scorer, {})}
            for scorer in (*self.scorers, *self.counts.scores)
        }
        yield _by_scorer("scores", "Scores, unweighted.", "outcome", scores)
        about = "Why scores were skipped or ended in an error."
        yield _by_scorer("unjudged_scores", about, "reason", self.counts.reasons)

    def _state(self) -> Iterator[Metric]:
        yield _gauge("pending_traces", "Traces taken in and not yet scored.", self.pending)
        about = "The highest share of traces whose text is scored now."
        yield _gauge("sampling_ceiling_ratio", about, self.sampling_ceiling)
        about = "How full the buffer of open traces is."
        yield _gauge("buffer_fullness_ratio", about, self.buffer_fullness)
        yield _gauge("store_bytes", "The size of the store.", self.store_bytes)
        yield _gauge("store_limit_bytes", "The size limit of the store.", self.store_limit_bytes)
        about = "When the last round of work ended, or 0 if it failed."
        yield _gauge("last_round_timestamp_seconds", about, self.last_round)
        about = "When the last live trace closed, or 0 if none has."
        yield _gauge("last_trace_timestamp_seconds", about, self.counts.last_arrival or 0)

    def _connections(self) -> Iterator[Metric]:
        if self.kafka_lag is not None:
            yield _gauge("kafka_lag_records", "Records not read yet.", self.kafka_lag)
            yield _gauge("kafka_failing", "1 while Kafka cannot be read.", self.kafka_failing)
        if webhook := self.webhook:
            waiting = len(webhook.undelivered())
            yield _gauge("webhook_waiting_alerts", "Alerts not posted yet.", waiting)
            yield _counter("webhook_dropped_alerts", "Alerts given up on.", webhook.dropped)
        if events := self.events:
            yield _counter("sent_events", "Evaluation events sent.", events.sent)
            yield _counter("dropped_events", "Evaluation events given up on.", events.dropped)


def _gauge(name: str, about: str, value: float) -> Metric:
    return GaugeMetricFamily(f"sidescore_{name}", about, value)


def _counter(name: str, about: str, value: float) -> Metric:
    return CounterMetricFamily(f"sidescore_{name}", about, value)


def _by_reason(name: str, about: str, counts: dict[str, int], known: Iterable[str]) -> Metric:
    family = CounterMetricFamily(f"sidescore_{name}", about, labels=["reason"])
    for reason, count in (dict.fromkeys(map(str, known), 0) | counts).items():
        family.add_metric([reason], count)
    return family


def _by_scorer(name: str, about: str, label: str, table: Table) -> Metric:
    family = CounterMetricFamily(f"sidescore_{name}", about, labels=["scorer", label])
    for scorer, counts in table.items():
        for key, count in counts.items():
            family.add_metric([scorer, key], count)
    return family
