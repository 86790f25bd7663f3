"""What the watch can see at today's traffic."""

import numpy as np
from msgspec import Struct

from exporters.drift.alert import DAY, HOUR, duration, percent, place
from exporters.drift.baseline import LEARNED
from exporters.drift.detector import Detector
from exporters.drift.slices import CLOCK, OVERALL
from exporters.drift.state import Array
from exporters.drift.topics import Topics

_RISES = np.array([1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70]) / 100
_TEN_POINTS = 8
_SHOWN = 3


class Reach(Struct):
    """How large a rise in one scorer's failure rate is typically seen in one slice, how soon."""

    scorer: str
    slice: dict[str, str]
    events_per_day: float
    rate: float
    """The usual failure rate."""
    in_an_hour: float | None
    """The smallest rise, where 0.1 is ten points. None where no rise would be seen."""
    in_a_day: float | None
    in_a_week: float | None
    seconds_for_ten_points: float | None

    def line(self) -> str:
        spans = {"an hour": self.in_an_hour, "a day": self.in_a_day, "a week": self.in_a_week}
        seen = [f"{rise * 100:g} points in {span}" for span, rise in spans.items() if rise]
        sight = f"a drop shows at {', '.join(seen[:2])}" if seen else "too little to see a drop"
        if self.seconds_for_ten_points:
            sight += f"; 10 points take {duration(self.seconds_for_ten_points)}"
        return (
            f"{place(self.slice)}: {self.events_per_day:,.0f} scores a day, "
            f"{percent(self.rate)} fail; {sight}"
        )


class Report(Struct):
    warming_up: bool
    false_pages_per_month: float = 1
    warming_scorers: list[str] = []
    """Until a scorer's baseline covers a whole day, only gross failures are caught."""
    slices: int = 0
    learning_slices: int = 0
    """Slices that are too new to be watched."""
    pooled_dimensions: list[str] = []
    """These have more values than are watched singly."""
    repeats: float = 0
    """The share of today's traces that were left out as repeats from one session."""
    reach: list[Reach] = []
    """By scorer, then the busiest slice first."""
    topics: dict[str, list[str]] = {}
    """Example trace ids for each topic."""

    def lines(self, every_slice: bool = False) -> list[str]:
        pages = (
            f"{self.false_pages_per_month:g} false page{'s' * (self.false_pages_per_month != 1)}"
        )
        lines = [f"Drift: watching {self.slices:,} slices, with a budget of {pages} in 30 days."]
        if not self.reach:
            lines = [
                f"Drift: warming up; nothing is watched until a scorer has {LEARNED} verdicts."
            ]
        elif self.warming_scorers:
            which = "" if self.warming_up else f" for {', '.join(self.warming_scorers)}"
            lines.append(f"Warming up{which}: for a day or two, only gross failures are caught.")
        if self.learning_slices and self.reach:
            lines.append(
                f"Still learning a baseline for {self.learning_slices:,} new or rare slices."
            )
        if self.pooled_dimensions:
            names = ", ".join(self.pooled_dimensions)
            lines.append(f"Too many values of {names}: the rest are pooled (drift.max_values).")
        if self.repeats > 0.5:
            lines.append(
                f"{percent(self.repeats)} of traces repeat a session and are not counted. If many "
                "users share a session id, set drift.events_per_session to 0."
            )
        scorers = list(dict.fromkeys(reach.scorer for reach in self.reach))
        for scorer in scorers if every_slice else scorers[:1]:
            own = [reach for reach in self.reach if reach.scorer == scorer]
            shown = own if every_slice or len(own) <= _SHOWN + 1 else [*own[:_SHOWN], own[-1]]
            lines += [f"What can be seen in {scorer}:", *(f"  {reach.line()}" for reach in shown)]
        return lines


def report(detector: Detector, topics: Topics, repeats: float, now: float) -> Report:
    slices, signals, baseline = detector.slices, detector.signals, detector.baseline
    budget = detector.settings.false_pages_per_month
    if not signals:
        return Report(warming_up=True, false_pages_per_month=budget)
    per_day = detector.traffic.per_day(now)
    watched = detector.terms.income.reshape(per_day.shape) > 0
    active = np.flatnonzero(signals.traits.failed & (per_day[:, OVERALL] > 0.02)).tolist()
    active.sort(key=lambda s: (signals.all[s].scorer != "faithfulness", not signals.traits.text[s]))
    warming = [signals.all[signal].scorer for signal in active if not detector.is_warm(signal, now)]
    values = slices.named & (slices.dimension > CLOCK)
    learned = (baseline.count >= LEARNED).any(0)
    return Report(
        warming_up=len(warming) == len(active),
        false_pages_per_month=budget,
        warming_scorers=warming,
        slices=int((values & learned).sum()),
        learning_slices=int((values & ~learned).sum()),
        pooled_dimensions=slices.pooled(),
        repeats=round(repeats, 3),
        reach=[
            reach
            for signal in active
            for reach in _reach(detector, signal, np.flatnonzero(watched[signal]), per_day[signal])
        ],
        topics=topics.examples(),
    )


def _reach(detector: Detector, signal: int, slots: Array, per_day: Array) -> list[Reach]:
    slots = slots[np.argsort(-per_day[slots], kind="stable")]
    per_day = np.maximum(per_day[slots].astype(float), 1e-6)
    terms, slices = detector.terms, detector.slices
    first = signal * len(slices)
    # The doubt of a typical event: each slice's part in it, by that slice's share.
    every = first + np.arange(len(slices))[:, None]
    doubt = (terms.doubt(every.T, slices.share[None]) * slices.share).sum()
    seconds = terms.seconds_to_see(first + slots, _RISES, per_day / DAY, doubt)
    smallest = [
        np.where((seconds <= span).any(0), _RISES[(seconds <= span).argmax(0)], 0).tolist()
        for span in (HOUR, DAY, 7 * DAY)
    ]
    ten = np.where(seconds[_TEN_POINTS] < 30 * DAY, np.ceil(seconds[_TEN_POINTS]), 0).tolist()
    scorer, rates = detector.signals.all[signal].scorer, detector.baseline.rate()[signal, slots]
    columns = (slots.tolist(), per_day.tolist(), rates.tolist(), *smallest, ten)
    return [
        Reach(
            scorer, slices.name(slot), round(events, 1), round(rate, 4), *(x or None for x in rest)
        )
        for slot, events, rate, *rest in zip(*columns, strict=True)
    ]
