"""The open alerts, with one page for each problem however many signals it moves."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from exporters.drift.alert import HOUR, Alert

Overlap = Callable[[Alert, Alert], bool]


class Pages(Struct):
    open: dict[str, Alert] = {}
    held: dict[str, str] = {}
    """How each page ended whose resolution waits for the rest of its problem."""

    def fire(self, alert: Alert, overlap: Overlap) -> Alert:
        if alert.page and alert.kind != "traces_stopped":
            for other in self.open.values():
                if other.page and _coincide(other, alert) and overlap(other, alert):
                    alert = replace(alert, page=False, part_of=other.id)
                    break
        self.open[alert.id] = alert
        return alert

    def parts(self, alert_id: str) -> list[Alert]:
        return [alert for alert in self.open.values() if alert.part_of == alert_id]

    def resolve(self, alert_id: str, now: float, how: str) -> list[Alert]:
        if alert_id not in self.open:
            return []
        if self.parts(alert_id):
            self.held[alert_id] = how
            return []
        self.held.pop(alert_id, None)
        alert = self.open.pop(alert_id)
        alert = alert.resolved(max(now, alert.time), how)
        if alert.part_of in self.held:
            return [alert, *self.resolve(alert.part_of, now, self.held[alert.part_of])]
        return [alert]

    def promote(self, alert: Alert, now: float) -> Alert:
        """Make a part of a problem a page of its own."""
        self.open[alert.id] = replace(alert, page=True, part_of=None, time=now)
        return self.open[alert.id]


def _coincide(page: Alert, alert: Alert) -> bool:
    """The longer a change took to see, the less is known of when it began."""
    if page.kind == "traces_stopped":
        return False
    slack = max(HOUR, (alert.time - alert.began) / 2)
    return page.began - slack <= alert.began <= page.time + 2 * slack
