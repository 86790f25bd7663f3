"""The drift watch, with its state kept in the store and its alerts sent on."""

import logging
from collections.abc import Sequence

import msgspec

from exporters.drift import Alert, DriftSettings, Watch
from exporters.store.store import Store
from exporters.webhook import Webhook, WebhookSettings
from scorers.score import Scored

log = logging.getLogger(__name__)

_SAVE_SECONDS = 30


class Alerting:
    def __init__(self, store: Store, settings: DriftSettings) -> None:
        self.watch = Watch(settings, store.load("watch"))
        self.webhook: Webhook | None = None
        self._store = store
        self._undelivered = msgspec.json.decode(store.load("webhook") or b"[]", type=list[Alert])
        self._unsaved: list[Alert] = []
        self._saved = 0.0

    def post_to(self, settings: WebhookSettings) -> Webhook:
        """Start with whatever the last run could not deliver."""
        self.webhook = Webhook(settings, self._undelivered)
        return self.webhook

    def observe(self, scored: Sequence[Scored], now: float) -> None:
        """Call it every second or so, even with nothing new."""
        self._announce(self.watch.observe(scored, now))
        is_stale = bool(scored) and now - self._saved > _SAVE_SECONDS
        if is_stale or self._unsaved or self._waiting() != self._undelivered:
            self.save(now)

    def accept(self, alert_id: str, now: float) -> Alert:
        alert = self.watch.accept(alert_id, now)
        self._announce([alert])
        self.save(now)
        return alert

    def examples(self) -> list[str]:
        return [trace_id for alert in self.watch.open_alerts() for trace_id in alert.examples]

    def save(self, now: float) -> None:
        waiting = self._waiting()
        with self._store.transaction():
            self._store.add_alerts(self._unsaved)
            self._store.save("watch", self.watch.snapshot())
            self._store.save("webhook", msgspec.json.encode(waiting))
        self._unsaved, self._undelivered, self._saved = [], waiting, now

    def _waiting(self) -> list[Alert]:
        return self.webhook.undelivered() if self.webhook else self._undelivered

    def _announce(self, changes: Sequence[Alert]) -> None:
        for alert in changes:
            level = logging.WARNING if alert.page and alert.state == "firing" else logging.INFO
            log.log(level, "alert %s %s: %s", alert.id, alert.state, alert.summary)
        self._unsaved += changes
        if self.webhook and changes:
            self.webhook.notify(changes)
