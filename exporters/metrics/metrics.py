"""What /metrics shows."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import choose_encoder

from exporters.drift import Alert
from exporters.store.counts import Counts
from exporters.totals import ALL, Slice, Totals
from scorers.score import Scored

_SECONDS = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128)


@dataclass
class Health:
    """The sidecar's own state, as of its last round of work."""

    counts: Counts = field(default_factory=Counts)
    alerts: Sequence[Alert] = ()
    pending: int = 0
    sampling_ceiling: float = 1.0
    buffer_fullness: float = 0.0
    store_bytes: int = 0
    kafka_lag: int | None = None
    last_round: float = 0.0


class Metrics:
    """One thread feeds it, and any may scrape."""

    def __init__(self) -> None:
        self.health = Health()
        self._lock = threading.Lock()
        self._weights: dict[Slice, Counter[tuple[str, str]]] = defaultdict(Counter)
        self._registry = CollectorRegistry()
        self._latency = Histogram(
            "sidescore_latency_seconds",
            "Request to answer.",
            buckets=_SECONDS,
            registry=self._registry,
        )
        self._registry.register(self)
        ProcessCollector("sidescore", registry=self._registry)

    def observe(
        self, groups: Mapping[Slice, Sequence[Scored]], totals: Mapping[Slice, Totals]
    ) -> None:
        with self._lock:
            for slice_, verdicts in totals.items():
                for (scorer, _, outcome), (_, weight, _) in verdicts.items():
                    self._weights[slice_][scorer, outcome] += weight  # type: ignore[assignment]
        for scored in groups.get(ALL, ()):
            if scored.interaction.seconds is not None:
                self._latency.observe(scored.interaction.seconds)

    def forget(self, slices: Sequence[Slice]) -> None:
        with self._lock:
            for each in slices:
                self._weights.pop(each, None)

    def render(self, accept: str) -> tuple[bytes, str]:
        """The body of a scrape, and its content type."""
        encode, content_type = choose_encoder(accept)
        return encode(self._registry), content_type

    def collect(self) -> Iterator[Metric]:
        scores = CounterMetricFamily("sidescore_scores", "Scores.", labels=["scorer", "outcome"])
        for scorer, outcomes in self.health.counts.scores.items():
            for outcome, count in outcomes.items():
                scores.add_metric([scorer, outcome], count)
        labels = ["dimension", "value", "scorer", "outcome"]
        sliced = CounterMetricFamily("sidescore_slice_scores", "Weighted scores.", labels=labels)
        with self._lock:
            for slice_, weights in self._weights.items():
                for verdict, weight in weights.items() if slice_ != ALL else ():
                    sliced.add_metric([*slice_, *verdict], weight)
        labels = ["kind", "scorer", "slice"]
        alerts = GaugeMetricFamily("sidescore_alert_firing", "Open alerts.", labels=labels)
        for alert in self.health.alerts:
            where = ",".join(f"{dimension}={value}" for dimension, value in alert.slice.items())
            alerts.add_metric([alert.kind, alert.scorer or "", where], 1)
        yield from (scores, sliced, alerts)
