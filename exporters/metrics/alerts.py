"""The drift watch's alerts, as gauges for Prometheus rules to page on."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

from prometheus_client.core import GaugeMetricFamily, Metric

from exporters.drift.alert import Alert, Kind

# The rules hold an alert's last value this long, to ride out a restart. A 0 ends it at once.
RESOLVED_SECONDS = 15 * 60


class AlertGauges:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last_open: dict[tuple[str, ...], tuple[Alert, float]] = {}
        """By labels, not by id: information may become a page under the same id."""

    def collect(self, open_alerts: Sequence[Alert], now: float) -> Iterator[Metric]:
        opened = {_labels(alert): (alert, now) for alert in open_alerts}
        with self._lock:
            lately = {k: v for k, v in self._last_open.items() if now - v[1] < RESOLVED_SECONDS}
            self._last_open = shown = lately | opened

        names = ["id", "kind", "page", "scorer", "slice"]
        firing = _family("alert_firing", "1 while an alert is open, then 0 for a while.", names)
        for labels in shown:
            firing.add_metric(labels, labels in opened)

        info = _family("alert_info", "What a page says.", ["id", "summary", "examples"])
        began = _family("alert_start_timestamp_seconds", "When the change likely began.", ["id"])
        for alert in {alert.id: alert for alert, _ in shown.values()}.values():
            began.add_metric([alert.id], alert.began)
            # Information may quote users' questions, and /metrics needs no token.
            if alert.page:
                info.add_metric([alert.id, alert.summary, " ".join(alert.examples)], 1)

        by_kind = _family("open_alerts", "Alerts that are open.", ["kind"])
        counts = Counter(alert.kind for alert in open_alerts)
        for kind in get_args(Kind):
            by_kind.add_metric([kind], counts[kind])
        yield from (firing, info, began, by_kind)


def _labels(alert: Alert) -> tuple[str, ...]:
    where = ",".join(f"{dimension}={value}" for dimension, value in alert.slice.items())
    return alert.id, alert.kind, str(alert.page).lower(), alert.scorer or "", where


def _family(name: str, about: str, labels: list[str]) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"sidescore_{name}", about, labels=labels)
