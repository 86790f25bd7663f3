# mypy: no-warn-return-any
"""What is usual: each event's expected rate, from all of its slice values at once.

A signal's log odds (or its level) is a sum of one effect for each dimension. The effects are
learned online, each with a precision. Events are judged by a copy that is one to two days old, so
that a slow decay is not learned as it happens. What has doubled its history is copied at once, so
that a new app, scorer or tenant is soon watched.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from exporters.drift.lesson import Tallies
from exporters.drift.signals import Traits
from exporters.drift.slices import CLOCK, OVERALL, Slices
from exporters.drift.state import Array, flat, grown, table

_LEARNING, _WAITING, _IN_USE = range(3)
_EFFECT, _PRECISION, _COUNT, _TOTAL, _WOBBLE, _WOBBLE_WEIGHT = range(6)
"""The total counts bad events, or for a level adds up squared residuals."""

LEARNED = 20
"""The events that a slice needs before its own baseline is trusted at all."""
_DAILY_FADE = 0.5 ** (1 / 28)
_FIRST_GUESS = -2.5
_SMALL_STEP, _LARGEST_STEP = 0.4, 1.5
_SIBLING_EVENTS = 1000
_HELD_PRECISION = 300
_PERIOD_PRECISION = 1000
_PRIOR_WOBBLE, _PRIOR_WOBBLE_WEIGHT = 0.07**2, 5e4


def expit(odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.minimum(np.maximum(odds, -30), 30)))


class Baseline(Struct):
    copies: Array = table(3, 6)
    period: Array = table(2)
    """The residual and precision since wobble was last measured."""
    copied: float = 0
    """When the waiting copy was made."""
    days: int = 0

    @property
    def effect(self) -> Array:
        return self.copies[_IN_USE, _EFFECT]

    @property
    def count(self) -> Array:
        return self.copies[_IN_USE, _COUNT]

    @property
    def learned_count(self) -> Array:
        return self.copies[_LEARNING, _COUNT]

    def rate(self) -> Array:
        """Each slice's plain rate, or mean squared residual, pulled toward that of all traffic."""
        count, total = self.copies[_IN_USE, [_COUNT, _TOTAL]]
        overall = (total[:, :1] + 0.5) / (count[:, :1] + 1)
        return (total + LEARNED * overall) / (count + LEARNED)

    def variance(self, slices: Slices, traits: Traits) -> Array:
        """Of each effect."""
        return 1 / (self.copies[_IN_USE, _PRECISION] + _prior(slices, traits))

    def wobble(self, slices: Slices, traits: Traits) -> Array:
        """The variance of a slice's log odds in ordinary times, as measured for its dimension."""
        members = slices.dimension[:, None] == np.arange(len(slices.dimensions))
        excess, weight = self.copies[_IN_USE, _WOBBLE:] @ members
        measured = (excess + _PRIOR_WOBBLE * _PRIOR_WOBBLE_WEIGHT) / (weight + _PRIOR_WOBBLE_WEIGHT)
        # A dimension of few values gives few readings, and moves with the others.
        measured = np.maximum(measured, measured.max(1, keepdims=True) / 4)
        return np.maximum(measured, traits.wobble[:, None] ** 2)[:, slices.dimension]

    def fit(self, shape: tuple[int, int], traits: Traits) -> None:
        known = self.copies.shape[-2]
        self.copies, self.period = grown(self.copies, shape), grown(self.period, shape)
        self.copies[:, _EFFECT, known:, OVERALL] = _FIRST_GUESS * ~traits.level[known:]

    def forget(self, slots: Array) -> None:
        self.copies[..., slots], self.period[..., slots] = 0, 0

    def adopt(self, born: Array, slices: Slices, releases: Array, may_hold: Array) -> None:
        """Start new slices at their siblings' level. New releases are held to it."""
        for dimension in set(slices.dimension[born].tolist()) - {OVERALL}:
            new = born[slices.dimension[born] == dimension]
            members = np.flatnonzero(slices.dimension == dimension)
            siblings = self.copies[..., members]
            shares = (slices.share[members] + 1e-9) * np.minimum(siblings[:, _COUNT], LEARNED)
            level = (siblings[:, _EFFECT] * shares).sum(-1) / (shares.sum(-1) + 1e-30)
            start = np.zeros(self.copies.shape[:-1], np.float32)
            start[:, _EFFECT] = level
            self.copies[..., new] = start[..., None]
            precision, count, total = siblings[_IN_USE, _PRECISION:_WOBBLE].sum(-1)
            held = may_hold & (count >= _SIBLING_EVENTS)
            start[:, _PRECISION] = held * np.minimum(precision, _HELD_PRECISION)
            start[:, _COUNT] = held * LEARNED
            start[:, _TOTAL] = held * LEARNED * total / (count + 1)
            self.copies[..., new[releases[new]]] = start[..., None]

    def learn(self, tallies: Tallies, slices: Slices, traits: Traits) -> None:
        model = flat(self.copies[_LEARNING])
        cells = tallies.slots + tallies.signal * len(slices)
        is_touched = np.zeros(model.shape[1], bool)
        is_touched[cells] = True
        touched = np.flatnonzero(is_touched)
        places = (np.cumsum(is_touched) - 1)[cells]
        signal, slot = np.divmod(touched, len(slices))

        # Each dimension could explain a shift of all traffic, and would otherwise learn it anew.
        share = model[_COUNT, touched] / (model[_COUNT, touched - slot] + 1)
        precision = model[_PRECISION, touched] * (1 + (len(places) - 1) * np.minimum(share, 1))
        prior = _prior(slices, traits)[signal, slot]
        fit = _Fit(tallies, traits.level[tallies.signal], model[_EFFECT, touched][places].sum(0))
        surprise = fit.residual.copy()
        limit = np.where(traits.level[signal], np.inf, _LARGEST_STEP)
        moved = fit.solve(places, precision, prior, limit)

        squares = tallies.squares - fit.odds * (2 * tallies.total - fit.odds * tallies.events)
        total = np.where(fit.is_level, np.maximum(squares, 0), tallies.total)
        surprise, gained, count, total = (
            np.bincount(places.ravel(), np.tile(each, len(places)), len(touched))
            for each in (surprise, fit.information, tallies.events, total)
        )
        flat(self.period)[:, touched] += [surprise, gained]
        model[:_WOBBLE, touched] += [moved, gained, count, total]
        self._measure_wobble(self.period[1, :, OVERALL] >= _PERIOD_PRECISION, slices, traits)

    def copy_young(self, slices: Slices) -> bool:
        """Return whether the copy in use has changed."""
        young = self.learned_count >= np.maximum(2 * self.count, LEARNED)
        young &= slices.dimension != CLOCK
        young |= young[:, :1]
        self.copies[1:, :, young] = self.copies[_LEARNING][:, young]
        return bool(young.any())

    def _measure_wobble(self, signals: Array, slices: Slices, traits: Traits) -> None:
        """Compare how far each slice strayed in the period with what chance allows.

        Only strays for the better count, or a slow decay would widen its own margin.
        """
        if not signals.any():
            return
        residual, precision = self.period[:, signals] + [[[0]], [[1e-9]]]
        earlier = self.copies[_LEARNING, _PRECISION, signals] - precision
        noise = np.where(traits.level, self.rate()[:, OVERALL], 1)[signals, None]
        chance = noise / precision + noise / np.maximum(earlier, 1e-9)
        expected = chance + self.wobble(slices, traits)[signals]
        stray = 2 * (np.sqrt(np.maximum(1 + residual / precision, 0)) - 1)  # counts are skewed
        strayed = np.minimum(stray**2, 9 * expected)
        weight = (precision >= 5) * (stray < 0) / expected**2
        self.copies[_LEARNING, _WOBBLE, signals] += weight * (strayed - chance)
        self.copies[_LEARNING, _WOBBLE_WEIGHT, signals] += weight
        self.period[:, signals] = 0

    def end_day(self, now: float, slices: Slices, traits: Traits) -> None:
        self._measure_wobble(np.ones(len(traits.level), bool), slices, traits)
        # A slice with little history keeps it all, or it would never be learned.
        fade = np.where(self.learned_count > 10 * LEARNED, _DAILY_FADE, 1)
        self.copies[_LEARNING, _PRECISION:] *= fade
        self.copies[1:] = self.copies[:-1].copy()
        self.copied, self.days = now, self.days + 1

    def unlearn(self, signals: Sequence[int], since: float) -> None:
        """Go back to the newest copy that was made before a problem began."""
        clean = _WAITING if self.copied < since else _IN_USE
        self.copies[:clean, :_WOBBLE, signals] = self.copies[clean][:_WOBBLE, signals]
        self.period[:, signals] = 0

    def relearn(self, signals: Sequence[int], slot: int | slice = slice(None)) -> None:
        """Keep the effects as a first guess only."""
        for signal in signals:
            self.copies[:, _PRECISION:, signal, slot] = 0
            self.period[:, signal, slot] = 0


class _Fit:
    """Moves the effects to their posterior mode, by Newton's steps on one dimension at a time."""

    def __init__(self, tallies: Tallies, is_level: Array, odds: Array) -> None:
        self._tallies, self.is_level, self.odds = tallies, is_level, odds.astype(float)
        self._compare()

    def _compare(self) -> None:
        rate, events = expit(self.odds), self._tallies.events
        self.residual = self._tallies.total - events * np.where(self.is_level, self.odds, rate)
        self.information = events * np.where(self.is_level, 1, rate * (1 - rate))

    def solve(self, places: Array, learned: Array, prior: Array, limit: Array) -> Array:
        moved = np.zeros(len(prior))
        for _ in range(10):
            settled = True
            # The prior has heavy tails: a new route may well be skipped every time.
            precision = learned + prior / (1 + prior * moved**2 / 3)
            for column in places:
                curve = np.bincount(column, self.information, len(moved))
                slope = np.bincount(column, self.residual, len(moved)) - precision * moved
                step = np.minimum(np.maximum(slope / (curve + precision), -limit), limit)
                step *= curve > 0
                moved += step
                change = step[column]
                self.odds += change
                if np.abs(step).max() > _SMALL_STEP:
                    settled = False
                    self._compare()
                else:
                    self.residual -= self.information * change
            if settled:
                break
        return moved


def _prior(slices: Slices, traits: Traits) -> Array:
    """The precision of an effect that nothing is known about, by signal and slot."""
    kind = np.where(slices.dimension < 0, 2, np.minimum(slices.dimension, 2))
    # For all traffic, a time of day and any other slice: of log odds, then of a level.
    spread = np.array([[3.0, 0.3, 0.8], [30.0, 0.5, 3.0]])
    return (spread**-2)[traits.level * 1][:, kind]
