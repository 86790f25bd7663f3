"""The Watch: scores in, alerts out."""

import logging
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from exporters.drift.alert import EXAMPLES, MINUTE, Alert
from exporters.drift.batch import Batch
from exporters.drift.detector import Detector
from exporters.drift.floors import FloorWatch
from exporters.drift.notices import Shifts, digest
from exporters.drift.pages import Pages
from exporters.drift.report import Report, report
from exporters.drift.sessions import Sessions
from exporters.drift.settings import DriftSettings
from exporters.drift.silence import Drought, Silence
from exporters.drift.slices import PERIOD
from exporters.drift.state import Array, pack, unpack
from exporters.drift.topics import OTHER, TOPIC, Topics
from sampler.errors import UserError
from sampler.interaction import Interaction
from scorers.score import Scored

_BLOCK = 4096
_ENOUGH, _WAIT_SECONDS = 50, 5
"""A few traces wait for more, as weighing any number takes a millisecond."""
_ASLEEP = 15 * MINUTE
"""A longer time between two calls means that we were not running."""


class _Memory(Struct):
    detector: Detector = field(default_factory=Detector)
    pages: Pages = field(default_factory=Pages)
    floors: dict[str, FloorWatch] = {}
    silence: Silence = field(default_factory=Silence)
    drought: Drought = field(default_factory=Drought)
    shifts: Shifts = field(default_factory=Shifts)
    topics: Topics = field(default_factory=Topics)
    period: float = 0
    traces: int = 0
    traces_today: int = 0
    repeats_today: int = 0
    digest_id: str = ""
    changes: list[Alert] = []
    """Not yet handed over."""


class Watch:
    """Used from one thread. It reads no clock: every `now` is seconds since the epoch."""

    def __init__(self, settings: DriftSettings, state: bytes | None = None) -> None:
        self._settings = settings
        self._memory = memory = _recall(state)
        self._detector, self._pages = memory.detector, memory.pages
        self._detector.resume(settings)
        self._sessions = Sessions(settings.events_per_session)
        self._floors = {floor.model_dump_json(): floor for floor in settings.floors}
        self._called = self._weighed = -np.inf
        self._arrived: list[Scored] = []
        self._arrivals: list[Array] = []

    def label(self, interactions: Sequence[Interaction]) -> None:
        """Add the `topic` slice, where topics are turned on."""
        if self._settings.topics and self._memory.topics.label(interactions, self._settings.topics):
            self._detector.relearn_slice(TOPIC, OTHER, self._detector.taught)

    def observe(self, batch: Sequence[Scored], now: float) -> list[Alert]:
        """Take what was just scored, and return the alerts that changed state."""
        since, self._called = now - self._called, now
        if not 0 <= since <= _ASLEEP:
            self._memory.silence.looked = now
        self._pass_time(now)
        if batch:
            self._hear(now)
            self._arrived += batch
            # They are taken to have come evenly since the last call.
            step = min(max(since, 0.01), 1) / len(batch)
            self._arrivals.append(now - np.arange(len(batch) - 1, -1, -1) * step)
        if len(self._arrived) >= _ENOUGH or abs(now - self._weighed) >= _WAIT_SECONDS:
            self._take_arrived()
        return self._hand_over()

    def replay(self, batch: Batch) -> list[Alert]:
        """Take past scores, in order of time, as if each had been observed at its own time."""
        times = batch.times
        for block in self._blocks(times):
            self._pass_time(float(times[block.start]))
            # Shorter gaps could never be an alert, nor excuse one.
            for index in np.flatnonzero(np.diff(times[block]) > MINUTE).tolist():
                self._hear(float(times[block.start + index]), float(times[block.start]))
                self._wait(float(times[block.start + index + 1]))
            self._hear(float(times[block.stop - 1]), float(times[block.start]))
            self._take(batch.part(block))
        return sorted(self._hand_over(), key=lambda alert: alert.time)

    def open_alerts(self) -> list[Alert]:
        return list(self._pages.open.values())

    def accept(self, alert_id: str, now: float) -> Alert:
        """Close an alert, and learn the level that it reports as the new baseline.

        Other alerts that this changes come from the next call of `observe`.
        """
        alert = self._pages.open.get(alert_id)
        if alert is None:
            raise UserError(f"no open alert has the id {alert_id!r}")
        if alert.kind == "floor" and alert_id not in self._pages.held:
            raise UserError(
                "a floor cannot be accepted: change it under drift.floors in the config"
            )
        self._pages.held.pop(alert_id, None)
        for part in self._pages.parts(alert_id):
            is_floor = part.kind == "floor"
            self._memory.changes += [
                self._pages.promote(part, now) if is_floor else self.accept(part.id, now)
            ]
        for incident in [each for each in self._detector.incidents if each.id == alert_id]:
            self._detector.close(incident, now, accepted=True)
        if self._memory.drought.alert_id == alert_id:
            self._memory.drought = Drought()
        accepted, *others = self._pages.resolve(alert_id, now, "Accepted")
        self._memory.changes += others
        return replace(accepted, accepted=True)

    def report(self, now: float) -> Report:
        memory = self._memory
        self._catch_up()
        repeats = memory.repeats_today / max(memory.traces_today, 100)
        return report(self._detector, memory.topics, repeats, now)

    def snapshot(self) -> bytes:
        self._catch_up()
        return pack(self._memory)

    def _hand_over(self) -> list[Alert]:
        changes, self._memory.changes = self._memory.changes, []
        return changes

    def _catch_up(self) -> None:
        self._take_arrived()
        self._detector.learn(self._detector.taught)

    def _take_arrived(self) -> None:
        if self._arrived:
            batch, times = self._arrived, np.concatenate(self._arrivals)
            self._arrived, self._arrivals, self._weighed = [], [], self._called
            for block in self._blocks(times):
                self._take(Batch.of(batch[block], times[block]))

    def _blocks(self, times: Array) -> Iterator[slice]:
        """Each lies in one period. They start small, so that the first traces are learned from."""
        start = 0
        while start < len(times):
            size = min(max(self._memory.traces // 4, 32), _BLOCK)
            in_period = int(np.searchsorted(times, (times[start] // PERIOD + 1) * PERIOD))
            stop = max(min(start + size, in_period), start + 1)
            yield slice(start, stop)
            start = stop

    def _take(self, batch: Batch) -> None:
        memory, detector, now = self._memory, self._detector, float(batch.times[-1])
        counted = self._sessions.admit(batch.sessions, batch.times)
        count = int(counted.sum())
        memory.traces += len(counted)
        memory.traces_today += len(counted)
        memory.repeats_today += len(counted) - count
        if not count:
            return
        traces, events = detector.read(batch, counted)
        self._fire(detector.take(traces, events))
        for key, floor in self._floors.items():
            verdicts = events.where(events.signal == detector.signals.first.get(floor.scorer, -1))
            for change in memory.floors.setdefault(key, FloorWatch()).take(floor, batch, verdicts):
                if isinstance(change, Alert):
                    self._fire([change])
                else:
                    self._resolve(*change)
        traits = detector.signals.traits
        weights = events.weight[(traits.text & traits.failed)[events.signal]]
        if len(weights):
            self._resolve(memory.drought.end(now, float(weights.min())), now)
        else:
            self._fire([memory.drought.go_on(now, count)])
        self._add_examples()
        self._close_incidents(now)
        detector.learn_if_due(now)

    def _pass_time(self, now: float) -> None:
        self._wait(now)
        self._close_incidents(now)
        for key in self._memory.floors.keys() - self._floors.keys():
            self._resolve(self._memory.floors.pop(key).alert_id, now, "Floor removed")
        if now // PERIOD != self._memory.period and self._detector.signals:
            self._memory.period = now // PERIOD
            self._end_period(now)

    def _wait(self, now: float) -> None:
        self._fire([self._memory.silence.wait(now, self._settings.max_silence_seconds)])

    def _hear(self, now: float, first: float = 0) -> None:
        """Traces have come without a pause until now, from the last look or from `first` on."""
        silence = self._memory.silence
        resumed = max(silence.looked, first)
        self._resolve(silence.hear(now), resumed)

    def _end_period(self, now: float) -> None:
        memory, detector = self._memory, self._detector
        days = detector.baseline.days
        detector.end_period(now)
        shifts, over = memory.shifts.look(detector, memory.topics, now)
        self._fire(shifts)
        for alert_id in [*over, memory.digest_id]:
            self._resolve(alert_id, now, "Over")
        if detector.baseline.days == days:
            return
        if 0 < memory.traces_today < self._settings.digest_below:
            pages = sum(alert.page for alert in self.open_alerts())
            self._fire([alert := digest(detector, memory.traces_today, pages, now)])
            memory.digest_id = alert.id
        memory.traces_today = memory.repeats_today = 0
        detector.traffic.end_day(now)

    def _close_incidents(self, now: float) -> None:
        for incident in list(self._detector.incidents):
            if ending := incident.ending(now, self._settings.resolve_after_seconds):
                self._detector.close(incident, now)
                self._resolve(incident.id, *ending)

    def _add_examples(self) -> None:
        """An alert that fired just after a restart has few."""
        for incident in self._detector.incidents:
            alert = self._pages.open[incident.id]
            if 0 < len(alert.examples) < EXAMPLES:
                more = self._detector.culprits.examples(incident.signal, incident.slot, alert.time)
                examples = list(dict.fromkeys(alert.examples + more))[:EXAMPLES]
                self._pages.open[alert.id] = replace(alert, examples=examples)

    def _fire(self, alerts: Iterable[Alert | None]) -> None:
        for alert in filter(None, alerts):
            self._memory.changes.append(self._pages.fire(alert, self._detector.overlap))

    def _resolve(self, alert_id: str | None, now: float, how: str = "Recovered") -> None:
        if alert_id:
            self._memory.changes += self._pages.resolve(alert_id, now, how)


def _recall(state: bytes | None) -> _Memory:
    try:
        return unpack(state, _Memory) if state else _Memory()
    except ValueError as error:
        logging.getLogger(__name__).warning(
            "drift starts afresh: its saved state is unusable, as %s", error
        )
        return _Memory()
