"""The drift watch, with its state kept in the store and its alerts sent on."""

import logging
from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from exporters.drift import Alert, Watch
from exporters.judging.agreement import Calibration
from exporters.judging.alerts import ABOUT_SCORES, SHARE, JudgedAlerts, sharing
from exporters.judging.anchors import Anchors
from exporters.store.store import Store
from exporters.webhook import Webhook, WebhookSettings
from scorers.score import Scored
from scorers.scorer import ThresholdSettings
from sidescore.config import Config

log = logging.getLogger(__name__)

_SAVE_SECONDS = 30


class Alerting:
    def __init__(self, store: Store, config: Config) -> None:
        has_judges, judged = bool(config.judged()), store.load("judged watch")
        self.watch = Watch(sharing(config.drift, 1 - SHARE * has_judges), store.load("watch"))
        self._judged = JudgedAlerts(config.drift, judged) if has_judges or judged else None
        self.calibrations = msgspec.json.decode(
            store.load("calibrations") or b"{}", type=dict[str, Calibration]
        )
        scorers = config.scorers.active().items()
        self._graded = {name for name, each in scorers if isinstance(each, ThresholdSettings)}
        self._versions: Mapping[str, str] | None = None
        self.webhook: Webhook | None = None
        self._store = store
        self._undelivered = msgspec.json.decode(store.load("webhook") or b"[]", type=list[Alert])
        self._unsaved: list[Alert] = []
        self._saved = 0.0

    def post_to(self, settings: WebhookSettings) -> Webhook:
        """Start with whatever the last run could not deliver."""
        self.webhook = Webhook(settings, self._undelivered)
        return self.webhook

    def start(self, versions: Mapping[str, str], now: float) -> None:
        """Drop what was known of scorers that have since gone or changed."""
        self._versions, known = versions, self.calibrations.items()
        self.calibrations = {name: c for name, c in known if c.version == versions.get(name)}
        if self._judged:
            self._announce(self._judged.keep_only(versions, now))

    def calibrated(self, scorer: str, calibration: Calibration, now: float) -> bool:
        """It is not kept if the running sidecar has another version of the scorer."""
        if self._versions is not None and self._versions.get(scorer) != calibration.version:
            return False
        self.calibrations[scorer] = calibration
        self.save(now)
        return True

    def open_alerts(self) -> list[Alert]:
        judged = self._judged.open.values() if self._judged else ()
        return [self._noted(alert) for alert in (*self.watch.open_alerts(), *judged)]

    def observe(self, scored: Sequence[Scored], now: float) -> None:
        """Call it every second or so, even with nothing new."""
        self._announce(self.watch.observe(scored, now))
        self._save_if_due(bool(scored), now)

    def observe_verdicts(self, verdicts: Sequence[Scored], now: float) -> None:
        """Likewise, for judged scores."""
        if self._judged:
            self._announce(self._judged.observe(verdicts, self.watch.open_alerts(), now))
            self._save_if_due(bool(verdicts), now)

    def anchors(self, scorer: str) -> Anchors:
        assert self._judged
        return self._judged.anchors(scorer)

    def judge_moved(self, scorer: str, alert: Alert | None, now: float) -> None:
        if self._judged:
            self._announce(self._judged.moved(scorer, alert, now))
            self.save(now)

    def accept(self, alert_id: str, now: float) -> Alert:
        judged = self._judged
        alert = (judged if judged and alert_id in judged.open else self.watch).accept(alert_id, now)
        self._announce([alert])
        self.save(now)
        return alert

    def examples(self) -> list[str]:
        return [trace_id for alert in self.open_alerts() for trace_id in alert.examples]

    def save(self, now: float) -> None:
        waiting = self._waiting()
        with self._store.transaction():
            self._store.add_alerts(self._unsaved)
            self._store.save("watch", self.watch.snapshot())
            if self._judged:
                self._store.save("judged watch", self._judged.snapshot())
            self._store.save("calibrations", msgspec.json.encode(self.calibrations))
            self._store.save("webhook", msgspec.json.encode(waiting))
        self._unsaved, self._undelivered, self._saved = [], waiting, now

    def _save_if_due(self, has_news: bool, now: float) -> None:
        is_stale = has_news and now - self._saved > _SAVE_SECONDS
        if is_stale or self._unsaved or self._waiting() != self._undelivered:
            self.save(now)

    def _noted(self, alert: Alert) -> Alert:
        is_doubtful = alert.scorer in self._graded and alert.scorer not in self.calibrations
        if is_doubtful and alert.kind in ABOUT_SCORES and alert.state == "firing":
            return replace(alert, summary=f"{alert.summary} This scorer has not been calibrated.")
        return alert

    def _waiting(self) -> list[Alert]:
        return self.webhook.undelivered() if self.webhook else self._undelivered

    def _announce(self, changes: Sequence[Alert]) -> None:
        changes = [self._noted(alert) for alert in changes]
        for alert in changes:
            level = logging.WARNING if alert.page and alert.state == "firing" else logging.INFO
            log.log(level, "alert %s %s: %s", alert.id, alert.state, alert.summary)
        self._unsaved += changes
        if self.webhook and changes:
            self.webhook.notify(changes)
