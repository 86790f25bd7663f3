"""Alerts on judged scores.

Verdicts come late, and for a biased few, so they have a watch of their own, and the main one's
view of the traffic stays true. In it the suspicion stratum is one more dimension: each verdict is
held to its stratum's usual rate, so a change in how the budget is shared out is no drift.
"""

from collections.abc import Collection, Iterable, Sequence

import msgspec
from msgspec.structs import replace

from exporters.drift import Alert, DriftSettings, Watch
from exporters.judging.anchors import Anchors
from exporters.judging.chooser import STRATA
from scorers.score import Score, Scored

SUSPICION = "suspicion"
SHARE = 0.25
"""Of the budget of false pages."""

ABOUT_SCORES = ("score_drop", "floor")


class _Saved(msgspec.Struct):
    watch: bytes | None = None
    open: dict[str, Alert] = {}
    anchors: dict[str, Anchors] = {}


def sharing(settings: DriftSettings, share: float) -> DriftSettings:
    pages = settings.false_pages_per_month * share
    return settings.model_copy(update={"false_pages_per_month": pages})


def as_observed(scored: Scored, scorer: str, score: Score, stratum: int) -> list[Scored]:
    """One verdict as the watch takes it. A judge's own troubles say nothing about the app."""
    if not score.judged:
        return []
    slices = scored.interaction.slices | {SUSPICION: STRATA[stratum]}
    return [Scored(replace(scored.interaction, slices=slices), {scorer: score})]


class JudgedAlerts:
    def __init__(self, settings: DriftSettings, state: bytes | None) -> None:
        saved = msgspec.msgpack.decode(state, type=_Saved) if state else _Saved()
        self.open, self._anchors = saved.open, saved.anchors
        own = sharing(settings, SHARE).model_copy(update={"topics": 0, "digest_below": 0})
        self._watch = Watch(own, saved.watch)

    def observe(
        self, verdicts: Sequence[Scored], others: Sequence[Alert], now: float
    ) -> list[Alert]:
        """Return those that changed. `others` are the main watch's open alerts."""
        changes = []
        for alert in self._watch.observe(verdicts, now):
            if alert.state == "resolved":
                changes += self._close(alert.id, alert)
            elif alert.kind in ABOUT_SCORES:
                changes += self._fire(_beside(alert, others))
        going_on = {alert.id for alert in others} | self.open.keys()
        for alert in list(self.open.values()):
            if alert.part_of and alert.part_of not in going_on:
                changes += self._fire(replace(alert, page=True, part_of=None, time=now))
        return changes

    def anchors(self, scorer: str) -> Anchors:
        return self._anchors.setdefault(scorer, Anchors())

    def moved(self, scorer: str, alert: Alert | None, now: float) -> list[Alert]:
        """Take the outcome of a round of anchors."""
        known = [a for a in self.open.values() if (a.kind, a.scorer) == ("judge_moved", scorer)]
        if alert:
            return [] if known else self._fire(alert)
        return self._end(known, now, "Recovered")

    def accept(self, alert_id: str, now: float) -> Alert:
        alert = self.open[alert_id]
        if alert.kind == "judge_moved" and alert.scorer:
            self.anchors(alert.scorer).accept()
        elif any(each.id == alert_id for each in self._watch.open_alerts()):
            self._watch.accept(alert_id, now)
        return replace(self._end([alert], now, "Accepted")[0], accepted=True)

    def keep_only(self, scorers: Collection[str], now: float) -> list[Alert]:
        gone = [alert for alert in self.open.values() if alert.scorer not in scorers]
        return self._end(gone, now, "Scorer removed")

    def _fire(self, alert: Alert) -> list[Alert]:
        self.open[alert.id] = alert
        return [alert]

    def snapshot(self) -> bytes:
        return msgspec.msgpack.encode(_Saved(self._watch.snapshot(), self.open, self._anchors))

    def _end(self, alerts: Iterable[Alert], now: float, how: str) -> list[Alert]:
        return [self.open.pop(alert.id).resolved(now, how) for alert in alerts]

    def _close(self, alert_id: str, resolved: Alert) -> list[Alert]:
        shown = self.open.pop(alert_id, None)
        return [replace(resolved, page=shown.page, part_of=shown.part_of)] if shown else []


def _beside(alert: Alert, others: Sequence[Alert]) -> Alert:
    """A drop that a local scorer has paged for in the same traffic is one problem."""
    where = {name: value for name, value in alert.slice.items() if name != SUSPICION}.items()
    for other in others:
        nested = other.slice.items() <= where or where <= other.slice.items()
        if alert.page and other.page and other.kind in ABOUT_SCORES and nested:
            return replace(alert, page=False, part_of=other.id)
    return alert
