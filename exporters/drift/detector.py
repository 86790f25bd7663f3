# mypy: no-warn-return-any
"""Scores in, incidents out: the baseline, the evidence against it, and what is already known."""

from functools import cached_property

import numpy as np
from msgspec import Struct, field
from msgspec.structs import astuple

from exporters.drift.alert import DAY, MINUTE, Alert, Rate
from exporters.drift.baseline import LEARNED, Baseline, expit
from exporters.drift.batch import Batch
from exporters.drift.culprits import Culprits
from exporters.drift.evidence import Evidence, Forecast, Run
from exporters.drift.incident import Incident, announce
from exporters.drift.lesson import Lesson
from exporters.drift.settings import DriftSettings
from exporters.drift.signals import CUTS, Events, Signals, Traces
from exporters.drift.slices import CLOCK, OVERALL, PERIOD, Slices
from exporters.drift.state import Array, flat
from exporters.drift.terms import Terms
from exporters.drift.traffic import EVENTS, RECENT, Traffic

_LESSON_EVENTS = 16_384
_TERMS_SECONDS = 5 * MINUTE
_MAX_INCIDENTS = 200


class Detector(Struct, dict=True):
    slices: Slices = field(default_factory=Slices)
    signals: Signals = field(default_factory=Signals)
    baseline: Baseline = field(default_factory=Baseline)
    evidence: Evidence = field(default_factory=Evidence)
    traffic: Traffic = field(default_factory=Traffic)
    incidents: list[Incident] = []
    """The narrowest first."""
    started: float = 0
    taught: float = 0
    since: dict[str, float] = {}
    """When each scorer's present version first came."""

    def resume(self, settings: DriftSettings) -> None:
        self.settings = settings
        self.culprits = Culprits()
        self._lesson = Lesson()

    @cached_property
    def terms(self) -> Terms:
        active = self.traffic.sums[RECENT, EVENTS, :, OVERALL] > 0.01
        budget = self.settings.false_pages_per_month
        return Terms.of(self.baseline, self.slices, self.signals.traits, active, budget)

    def _revise_terms(self) -> None:
        vars(self).pop("terms", None)

    def read(self, batch: Batch, counted: Array) -> tuple[Traces, Events]:
        """Turn scores into events, making room for any new slice or scorer."""
        now = float(batch.times[-1])
        if not self.started:
            self.started = self.baseline.copied = now
            self.traffic.start(now)
        slots, born = self.slices.locate(batch, self.settings.max_values)
        events, renewed = self.signals.read(batch, counted)
        shape = len(self.signals), len(self.slices)
        if shape != self.evidence.paid.shape:
            self.baseline.fit(shape, self.signals.traits)
            self.evidence.fit(shape)
            self.traffic.fit(shape)
            self.since = dict.fromkeys(self.signals.first, now) | self.since
            self._revise_terms()
        if not self._lesson.fits(slots):
            self.learn(now)
        if born and self.signals:
            self._welcome(np.array(born), now)
        for scorer in renewed:
            self._renew(scorer, now)
        self.slices.count(slots if counted.all() else slots[:, counted], now)
        return Traces(batch.times, slots, batch.ids), events

    def _renew(self, scorer: str, now: float) -> None:
        signals, self.since[scorer] = self.signals.of(scorer), now
        self._relearn(signals, slice(None), now)
        for incident in self.incidents:
            if incident.signal in signals:
                incident.slack = 0.3  # its slice's new baseline can only be guessed from the others

    def _welcome(self, born: Array, now: float) -> None:
        releases, traits = self.slices.among(self.settings.release_dimensions), self.signals.traits
        # A slower or dearer model may be a part of the app that the first hours did not show.
        self.baseline.adopt(born, self.slices, releases, traits.text | (now - self.started > DAY))
        if releases[born].any():
            budget = self.settings.false_pages_per_month
            held = self.baseline.count[:, born[releases[born]][0]] >= LEARNED
            self.evidence.stake_on(born[releases[born]], now, traits.budget * held, budget)
        if releases[born].any() or CLOCK in self.slices.dimension[born]:
            self._revise_terms()

    def take(self, traces: Traces, events: Events) -> list[Alert]:
        if not len(events.trace):
            return []
        is_level = self.signals.traits.level[events.signal]
        levels = events.where(is_level)
        events = Events.joined([events.where(~is_level), *self._excesses(traces, levels)])
        self._lesson.add(traces.slots, [events, levels], len(self.signals))
        forecast = self._forecast(traces, events, np.flatnonzero(events.value))
        alerts = []
        while len(events.trace):
            bets = self._discount(traces, events, forecast)
            last, signals = self.evidence.weigh(traces, *bets, self.terms)
            taken = events.trace <= last
            self._follow(traces, events.where(taken), forecast.odds[taken])
            if not signals:
                break
            events, forecast = events.where(~taken), forecast.where(~taken)
            time = float(traces.times[last])
            alerts += [alert for signal in signals if (alert := self._blame(signal, time))]
        return alerts

    def _forecast(self, traces: Traces, events: Events, doubted: Array | slice) -> Forecast:
        """Only bad events need a margin, so the doubt is worked out only where it is asked for."""
        slots = traces.slots.take(events.trace, axis=1)
        cells = slots + events.signal * len(self.slices)
        odds = flat(self.baseline.effect)[cells].sum(0, dtype=float)
        doubt = np.zeros(len(odds))
        doubt[doubted] = self.terms.doubt(
            cells[:, doubted], self.slices.shares()[slots[:, doubted]]
        )
        return Forecast(odds, doubt)

    def _excesses(self, traces: Traces, levels: Events) -> list[Events]:
        """Whether each value is high, and whether it is extreme, for a trace of its slices."""
        if not len(levels.trace):
            return []
        usual, doubt = self._forecast(traces, levels, slice(None))
        levels = levels._replace(value=levels.value - usual).where(doubt < 0.5)
        spread = np.sqrt(self.terms.rate[:: len(self.slices)])
        cuts = np.minimum(np.maximum(CUTS[:, :1] * spread, CUTS[:, 1:2]), CUTS[:, 2:])
        cuts += self.terms.restlessness
        return [
            levels._replace(
                signal=levels.signal - back, value=1.0 * (levels.value > cut[levels.signal])
            )
            for back, cut in zip((2, 1), cuts, strict=True)
        ]

    def _inside(self, incident: Incident, slots: Array, events: Events) -> Array:
        inside: Array = slots[self.slices.dimension[incident.slot]] == incident.slot
        return inside[events.trace]

    def _discount(
        self, traces: Traces, events: Events, forecast: Forecast
    ) -> tuple[Events, Forecast]:
        """Keep open incidents from counting against other slices.

        A narrow one's events are left out. That would leave nothing to watch beside a wide one, so
        its level is expected instead.
        """
        if not self.incidents:
            return events, forecast
        odds, doubt = forecast.odds.copy(), forecast.doubt.copy()
        counted = np.ones(len(odds), bool)
        for incident in self.incidents:
            own = self._inside(incident, traces.slots, events) & (events.signal == incident.signal)
            if incident.is_wide:
                odds[own] = np.log((np.exp(odds[own]) + incident.spoiled) / (1 - incident.spoiled))
                doubt[own] += 0.05
            else:
                counted &= ~own
        return events.where(counted), Forecast(odds, doubt).where(counted)

    def _follow(self, traces: Traces, events: Events, odds: Array) -> None:
        self.culprits.note(traces, events)
        unclaimed = np.ones(len(odds), bool)
        for incident in self.incidents:
            same = events.signal == incident.signal
            inside = same & self._inside(incident, traces.slots, events)
            own = np.flatnonzero(inside & unclaimed)
            unclaimed[own] = False
            cell = incident.signal * len(self.slices) + incident.slot
            usual = self.terms.bounded(cell, expit(odds[own] + incident.slack))
            times = traces.times[events.trace[own]]
            incident.follow(times, events.value[own], usual, int((same & ~inside).sum()))

    def _blame(self, signal: int, time: float) -> Alert | None:
        """Open an incident for the slice with the most evidence, once it stands out."""
        watched = self.terms.income.reshape(self.evidence.paid.shape)[signal] > 0
        wealth = np.where(watched, self.evidence.totals(signal), -np.inf)
        slot = int(wealth.argmax())
        run = self.evidence.run(signal, slot)
        shares = self.slices.shares()
        if run is None or not self.culprits.is_clear(signal, slot, run.began, wealth, shares):
            return None
        risks = shares * self.evidence.expected_rates(signal) * watched
        part = self.culprits.narrow(signal, slot, run, risks, float(wealth[slot]))
        if part is None:
            return None
        slot, run = part, self.evidence.run(signal, part) or run
        self.evidence.clear(signal)
        for incident in self.incidents:
            if (incident.signal, incident.slot) == (signal, slot):
                incident.start_from(run)  # it got worse
                return None
        return self._open(signal, slot, run, time) if len(self.incidents) < _MAX_INCIDENTS else None

    def _open(self, signal: int, slot: int, run: Run, time: float) -> Alert:
        counts = self.baseline.count[signal]
        if self.signals.traits.errors[signal]:  # see Terms.most
            run = run._replace(expected=run.weight * float(self.baseline.rate()[signal, slot]))
        is_release = bool(self.slices.among(self.settings.release_dimensions)[slot])
        history = counts[OVERALL if is_release and counts[slot] == LEARNED else slot]
        before = Rate.of(run.expected / run.weight, history)
        examples = self.culprits.examples(signal, slot, run.began)
        alert = announce(
            self.signals.all[signal], self.slices.name(slot), time, run, before, examples
        )
        share = float(self.slices.shares()[slot])
        incident = Incident(alert.id, signal, slot, run.began, share, is_release, seen=time)
        incident.start_from(run)
        self.incidents = sorted([*self.incidents, incident], key=lambda each: each.share)
        self.baseline.unlearn(self._affected(incident), run.began)
        return alert

    def overlap(self, page: Alert, alert: Alert) -> bool:
        """Whether two alerts are about much the same traffic."""
        one, other = sorted((page.slice.items(), alert.slice.items()), key=len)
        if one <= other:
            return True
        pair = [incident for incident in self.incidents if incident.id in (page.id, alert.id)]
        return len(pair) == 2 and any(
            self.culprits.overlap(one.signal, one.slot, one.began, other.slot) >= 0.8
            for one, other in (pair, reversed(pair))
        )

    def _affected(self, incident: Incident) -> list[int]:
        """All that is learned of a measure rests on its level."""
        scorer, aspect = astuple(self.signals.all[incident.signal])
        return self.signals.of(scorer)[1:] if aspect in ("high", "extreme") else [incident.signal]

    def close(self, incident: Incident, now: float, *, accepted: bool = False) -> None:
        self.learn(now)  # while its events can still be told from the rest
        self.incidents.remove(incident)
        if accepted:
            self._relearn(self._affected(incident), incident.slot, now)

    def _relearn(self, signals: list[int], slot: int | slice, now: float) -> None:
        self.learn(now)
        self.baseline.relearn(signals, slot)
        self.evidence.forget(signals, slot)
        self._revise_terms()

    def relearn_slice(self, dimension: str, value: str, now: float) -> None:
        """For a slice that now stands for other traffic than it did."""
        if (slot := self.slices.find(dimension, value)) is not None:
            self._relearn(list(range(len(self.signals))), slot, now)

    def learn_if_due(self, now: float) -> None:
        waiting = self._lesson.events
        known = self.baseline.learned_count[: len(waiting), OVERALL]
        enough = np.minimum(np.maximum(known / 4, LEARNED), _LESSON_EVENTS)
        if abs(now - self.taught) >= MINUTE or (waiting >= enough).any():
            self.learn(now)

    def learn(self, now: float) -> None:
        if not self._lesson:
            return
        tallies, self._lesson = self._lesson.tallies(), Lesson()
        self.traffic.add(tallies)
        for incident in self.incidents:
            inside = tallies.slots[self.slices.dimension[incident.slot]] == incident.slot
            tallies = tallies.where(~(inside & np.isin(tallies.signal, self._affected(incident))))
        if len(tallies.signal):
            self.baseline.learn(tallies, self.slices, self.signals.traits)
        is_stale = now // _TERMS_SECONDS != self.taught // _TERMS_SECONDS
        if self.baseline.copy_young(self.slices) or is_stale:
            self._revise_terms()
        self.taught = now

    def end_period(self, now: float) -> None:
        self.learn(now)
        self.traffic.fade(now)
        slight = self.baseline.learned_count.max(0) < 2 * LEARNED
        kept = [incident.slot for incident in self.incidents]
        if len(expired := self.slices.expire(now, self.settings.max_values, slight, kept)):
            self.baseline.forget(expired)
            self.evidence.forget(slice(None), expired)
            self.traffic.sums[..., expired] = 0
        if self._day(now) != self._day(self.baseline.copied):
            self.baseline.end_day(now, self.slices, self.signals.traits)
        self._revise_terms()

    def _day(self, time: float) -> float:
        return (time - self.started // PERIOD * PERIOD) // DAY

    def is_warm(self, signal: int, now: float) -> bool:
        """Whether the baseline in use has seen a whole day."""
        hours = self.slices.dimension == CLOCK
        seen = self.baseline.learned_count[signal, hours] > 0
        known = self.baseline.count[signal]
        age = now - self.since[self.signals.all[signal].scorer]
        return bool(age >= DAY and known[OVERALL] >= 200 and known[hours][seen].all())
