"""Noticing that traces, or their scores, have stopped coming."""

import numpy as np
from msgspec import Struct, field

from exporters.drift.alert import DAY, HOUR, MINUTE, Alert, duration
from exporters.drift.state import Array

LEAST_SILENCE = 15 * MINUTE
_TIMES_USUAL = 5
_DAYS = 29
_HOURS_BACK = 24 * np.arange(1, _DAYS)[:, None] + np.arange(-2, 3)


class Silence(Struct):
    """Learns the longest silence of each hour, and expects the like at that time of the week."""

    alert_id: str | None = None
    looked: float = 0
    heard: float = 0
    quiet: float = 0
    """Seconds of this silence during which we were listening."""
    overdue: float = 0
    """It is too long once this reaches 1."""
    rested: bool = False
    """It has run through hours that are always quiet."""
    record: float = 0
    hour: int = 0
    longest: Array = field(default_factory=lambda: np.full(24 * _DAYS, np.nan))
    usual: float | None = None
    knows_week: bool = False

    def hear(self, now: float) -> str | None:
        """Return the id of the alert that this ends."""
        ended, self.alert_id = self.alert_id, None
        self.record = max(self.record, self.quiet)
        self.looked = self.heard = now
        self.quiet, self.overdue, self.rested = 0, 0, False
        return ended

    def wait(self, now: float, limit: float | None) -> Alert | None:
        """Nothing has come since the last look."""
        alert = None
        time, self.looked = max(self.looked, now - _DAYS * DAY), now
        while self.heard and time < now:
            self._enter(int(time // HOUR))
            step = min(now, (self.hour + 1) * HOUR) - time
            patience = limit or self._patience()
            if self.overdue < 1 <= self.overdue + step / patience:
                alert = self._fire(time + (1 - self.overdue) * patience, limit)
            time, self.quiet = time + step, self.quiet + step
            self.overdue += step / patience
            place = self.hour % len(self.longest)
            if not self.longest[place] >= self.quiet:
                self.longest[place] = self.quiet
        return alert

    def _patience(self) -> float:
        usual = (self.record or LEAST_SILENCE) if self.usual is None else self.usual
        self.rested |= usual >= HOUR
        if self.rested and not self.knows_week:
            return np.inf  # this may be the app's first weekend
        return max(LEAST_SILENCE, _TIMES_USUAL * usual)

    def _enter(self, hour: int) -> None:
        if hour == self.hour:
            return
        skipped = np.arange(max(self.hour + 1, hour - len(self.longest)), hour + 1)
        self.longest[skipped % len(self.longest)] = np.nan
        self.hour = hour
        near = self.longest[(hour - _HOURS_BACK) % len(self.longest)]
        by_day = np.where(np.isnan(near[:, 2]), np.nan, np.fmax.reduce(near, axis=1))
        weeks, days = (sorted(each[each >= 0].tolist()) for each in (by_day[6::7], by_day))
        self.knows_week = bool(weeks)
        if weeks:  # lower medians, so that one outage does not excuse the next
            self.usual = max(weeks[(len(weeks) - 1) // 2], days[(len(days) - 1) // 2])
        else:
            self.usual = max(days, default=None)

    def _fire(self, time: float, limit: float | None) -> Alert:
        if limit:
            why = f"Your limit is {duration(limit)}"
        elif self.usual is None:
            why = "This is no page, since the app's quiet hours are not known yet"
        else:
            why = f"At this hour the longest gap is usually {duration(self.usual)}"
        alert = Alert.firing(
            "traces_stopped",
            time,
            page=bool(limit) or self.usual is not None,
            began=self.heard,
            summary=f"No trace has come for {duration(time - self.heard)}. {why}.",
        )
        self.alert_id = alert.id
        return alert


class Drought(Struct):
    """Traces that come while no text scorer gives a verdict."""

    alert_id: str | None = None
    judged: float = 0
    began: float = 0
    traces: int = 0
    usual: float = 0
    """The most traces between two verdicts lately."""

    def end(self, now: float, weight: float) -> str | None:
        """Return the id of the alert that this ends."""
        ended, self.alert_id = self.alert_id, None
        faded = self.usual * 0.8 ** (min(max(now - self.judged, 0), DAY) / DAY)
        self.usual = max(faded, 10 * weight, 0 if ended else self.traces)
        self.judged, self.traces = now, 0
        return ended

    def go_on(self, now: float, traces: int) -> Alert | None:
        self.began = self.began if self.traces else now
        self.traces += traces
        if not self.judged or self.alert_id or now - self.began < LEAST_SILENCE:
            return None
        if self.traces < max(100, _TIMES_USUAL * self.usual):
            return None
        alert = Alert.firing(
            "scoring_stopped",
            now,
            began=self.began,
            summary=f"No answer has been scored in {duration(now - self.began)}, "
            f"although {self.traces:,} traces came.",
        )
        self.alert_id = alert.id
        return alert
