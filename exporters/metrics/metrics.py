"""What /metrics shows."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version

from prometheus_client import ProcessCollector
from prometheus_client.core import GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.exposition import choose_encoder

from exporters.metrics.alerts import AlertGauges
from exporters.metrics.health import Health
from exporters.metrics.tally import Tally
from exporters.metrics.traffic import traffic_text
from exporters.totals import Slice, Totals
from scorers.score import Scored

__all__ = ["Health", "Metrics"]


class Metrics:
    """One thread feeds it, and any may scrape."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self.health = Health()
        self._clock = clock
        self._lock = threading.Lock()
        self._tally = Tally()
        self._alerts = AlertGauges()
        self._process = ProcessCollector("sidescore", registry=None)
        build = {"version": version("sidescore")}
        self._build = InfoMetricFamily("sidescore_build", "The sidecar's version.", build)

    def observe(
        self, groups: Mapping[Slice, Sequence[Scored]], totals: Mapping[Slice, Totals]
    ) -> None:
        with self._lock:
            self._tally.add(groups, totals, round(self._clock(), 3))

    def observe_late(
        self, groups: Mapping[Slice, Sequence[Scored]], totals: Mapping[Slice, Totals]
    ) -> None:
        """A judge's scores, for interactions that were observed already."""
        with self._lock:
            self._tally.add_scores(groups, totals, round(self._clock(), 3))

    def forget(self, slices: Sequence[Slice]) -> None:
        with self._lock:
            self._tally.forget(slices)

    def render(self, accept: str) -> tuple[bytes, str]:
        """The body of a scrape, and its content type."""
        health, now = self.health, self._clock()
        with self._lock:
            self._tally.admit((), health.scorers)
            tally = self._tally.snapshot(now)
        families = _Collected(
            [
                _worst_slices(tally),
                *self._alerts.collect(health.alerts, now),
                *health.collect(),
                *self._process.collect(),
                self._build,
            ]
        )
        encode, content_type = choose_encoder(accept)
        traffic = traffic_text(tally, health.scorers, openmetrics="openmetrics" in content_type)
        # The library's part comes last, since it closes OpenMetrics with "# EOF".
        return traffic.encode() + encode(families), content_type


@dataclass
class _Collected:
    families: list[Metric]

    def collect(self) -> Iterator[Metric]:
        return iter(self.families)


def _worst_slices(tally: Tally) -> Metric:
    family = GaugeMetricFamily(
        "sidescore_worst_slice_failure_ratio",
        "The weighted failure rate of each scorer's worst slice, over about the last hour.",
        labels=["scorer", "dimension", "value"],
    )
    for scorer, (slice_, rate) in tally.worst_slices().items():
        family.add_metric([scorer, *slice_], rate)
    return family
