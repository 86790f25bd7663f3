"""Information that should wake nobody: shifts in traffic, and the daily digest."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from exporters.drift.alert import DAY, Alert, Kind, Rate, percent, place
from exporters.drift.detector import Detector
from exporters.drift.slices import OVERALL
from exporters.drift.state import Array
from exporters.drift.topics import OTHER, TOPIC, Topics
from exporters.drift.traffic import BAD_WEIGHT, EVENTS, LATELY, RECENT, TODAY, USUAL, WEIGHT


class _Shares:
    """Each slice's weighted share of a signal's events, lately and before that."""

    def __init__(self, detector: Detector, signal: int) -> None:
        sums, slices = detector.traffic.sums[:, :, signal].astype(float), detector.slices
        recent, earlier = sums[RECENT], np.maximum(sums[USUAL] - sums[RECENT], 0)
        self.events = recent[EVENTS, OVERALL], earlier[EVENTS, OVERALL]
        # Among the traces that have the dimension, as sampling decides which traces have some.
        dimension = np.maximum(slices.dimension, 0)
        present = np.array([value is not None for value in slices.values])
        self.now, self.before = (
            weight / (np.bincount(dimension, weight * present)[dimension] + 1e-9) * slices.named
            for weight in (recent[WEIGHT], earlier[WEIGHT])
        )
        self.now[OVERALL] = self.before[OVERALL] = 1
        noise = np.sqrt(self.now * sum(1 / (count + 1e-9) for count in self.events))
        self.grown = (self.now > 1.4 * self.before) & (self.now - self.before > 4 * noise)

    def alert(
        self, kind: Kind, slot: int, slice: dict[str, str], now: float, meaning: str, **more: object
    ) -> Alert:
        before = Rate.of(self.before[slot], self.events[1])
        after = Rate.of(self.now[slot], self.events[0])
        summary = (
            f"{place(slice)} has grown from {percent(before.rate)} to {percent(after.rate)} "
            f"of recent traffic. {meaning}"
        )
        return Alert.firing(
            kind, now, page=False, slice=slice, began=now - LATELY, before=before, after=after,
            summary=summary, **more,
        )  # fmt: skip


def _mix_shifts(detector: Detector, now: float) -> Iterator[Alert]:
    """For each scorer, the slice whose growth raises its failure rate the most."""
    traits, rates = detector.signals.traits, detector.baseline.rate()
    population = ~detector.slices.among((*detector.settings.release_dimensions, TOPIC))
    models = detector.slices.among(("model",))
    for signal in np.flatnonzero(traits.failed & traits.text).tolist():
        shares, rate = _Shares(detector, signal), rates[signal]
        impact = (shares.now - shares.before) * (rate - rate[OVERALL]) * shares.grown
        impact *= population | models
        slot, scorer = int(impact.argmax()), detector.signals.all[signal].scorer
        if impact[slot] >= max(0.003, 0.05 * rate[OVERALL]):
            meaning = (
                f"It fails {scorer} {percent(rate[slot])} of the time, against "
                f"{percent(rate[OVERALL])} overall, so the overall rate rises "
                "even if no slice gets worse."
            )
            name = detector.slices.name(slot)
            yield shares.alert("mix_shift", slot, name, now, meaning, scorer=scorer)


def _topic_shifts(detector: Detector, topics: Topics, now: float) -> Iterator[Alert]:
    slots = np.flatnonzero(detector.slices.among((TOPIC,)))
    if not len(slots):
        return
    events = detector.traffic.sums[USUAL, EVENTS][:, slots].sum(1)
    shares = _Shares(detector, int(events.argmax()))
    rise = shares.now - shares.before
    # A topic that was only just told apart from the rest has not grown.
    other = detector.slices.find(TOPIC, OTHER)
    carved = 0 if other is None else min(rise[other], 0)
    grown = shares.grown[slots] & (rise[slots] + carved >= 0.04) & (slots != other)
    for slot in slots[grown].tolist():
        name = detector.slices.name(slot)
        examples = topics.examples().get(name[TOPIC], [])
        meaning = "Users are asking about it more."
        yield shares.alert("topic_shift", slot, name, now, meaning, examples=examples)


class Shifts(Struct):
    """A shift stays open for a day after it last held, so that a daily cycle is told only once."""

    held: dict[str, tuple[str, float]] = {}
    """For each slice, its alert's id and when the shift last held."""

    def look(self, detector: Detector, topics: Topics, now: float) -> tuple[list[Alert], list[str]]:
        """Return the new alerts, and the ids of those that are over."""
        new = []
        if now - detector.started >= 1.5 * DAY:
            for alert in (*_mix_shifts(detector, now), *_topic_shifts(detector, topics, now)):
                subject = place(alert.slice)
                if subject not in self.held:
                    new.append(alert)
                self.held[subject] = self.held.get(subject, (alert.id,))[0], now
        over = [subject for subject, (_, time) in self.held.items() if now - time > DAY]
        return new, [self.held.pop(subject)[0] for subject in over]


def digest(detector: Detector, traces: int, open_pages: int, now: float) -> Alert:
    """The day's failure rates beside the usual ones, and the slice furthest above its own."""
    events, weight, bad = detector.traffic.sums[TODAY, [EVENTS, WEIGHT, BAD_WEIGHT]]
    rate, usual = bad / (weight + 1e-9), detector.baseline.rate()
    scored: Array = detector.signals.traits.failed & (events[:, OVERALL] > 0)
    failing = np.flatnonzero(scored & (bad[:, OVERALL] > 0))
    parts = [
        f"{detector.signals.all[signal].scorer} {percent(rate[signal, OVERALL])}"
        + (f" (usually {percent(usual[signal, OVERALL])})" if detector.baseline.days > 1 else "")
        for signal in sorted(failing.tolist(), key=lambda each: -rate[each, OVERALL])
    ]
    summary = f"In the last day: {traces:,} traces, and {open_pages or 'no'} open "
    summary += f"page{'s' * (open_pages != 1)}. Failed: {', '.join(parts) or 'nothing'}."
    surprise = (rate - usual) * np.sqrt(events / usual) * scored[:, None] * detector.slices.named
    signal, slot = divmod(int(surprise.argmax()), len(detector.slices))
    if surprise[signal, slot] > 3 and rate[signal, slot] * events[signal, slot] >= 3:
        scorer, where = detector.signals.all[signal].scorer, place(detector.slices.name(slot))
        seen = Rate.of(rate[signal, slot], events[signal, slot])
        summary += f" Worth a look, though it may be chance: {scorer} in {where}, at {seen}."
    else:
        signal, slot = int((rate[:, OVERALL] * scored).argmax()), OVERALL
    examples = detector.culprits.examples(signal, slot, now - DAY)
    return Alert.firing(
        "digest", now, page=False, began=now - DAY, examples=examples, summary=summary
    )
