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
        self._shown: dict[str, tuple[Alert, float]] = {}
        """Each as it was first shown, so that its labels stay put, and when it was last open."""

    def collect(self, open_alerts: Sequence[Alert], now: float) -> Iterator[Metric]:
        with self._lock:
            for alert in open_alerts:
                self._shown[alert.id] = self._shown.get(alert.id, (alert,))[0], now
            self._shown = {
                key: seen for key, seen in self._shown.items() if now - seen[1] < RESOLVED_SECONDS
            }
            shown = [alert for alert, _ in self._shown.values()]
        open_ids = {alert.id for alert in open_alerts}

        labels = ["id", "kind", "page", "scorer", "slice"]
        firing = _family("alert_firing", "1 while an alert is open, then 0 for a while.", labels)
        info = _family("alert_info", "What an alert says.", ["id", "summary", "examples"])
        began = _family("alert_start_timestamp_seconds", "When the change likely began.", ["id"])
        for alert in shown:
            where = ",".join(f"{dimension}={value}" for dimension, value in alert.slice.items())
            names = [alert.id, alert.kind, str(alert.page).lower(), alert.scorer or "", where]
            firing.add_metric(names, alert.id in open_ids)
            began.add_metric([alert.id], alert.began)
            # Information may quote users' questions, and /metrics needs no token.
            if alert.page:
                info.add_metric([alert.id, alert.summary, " ".join(alert.examples)], 1)

        by_kind = _family("open_alerts", "Alerts that are open.", ["kind"])
        counts = Counter(alert.kind for alert in open_alerts)
        for kind in get_args(Kind):
            by_kind.add_metric([kind], counts[kind])
        yield from (firing, info, began, by_kind)


def _family(name: str, about: str, labels: list[str]) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"sidescore_{name}", about, labels=labels)
