"""What the model calls cost."""

from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from sampler.interaction import Interaction, ModelCall
from sampler.settings import Settings
from scorers.operational.prices import Rates, Tariff, listed_tariff
from scorers.score import Score
from scorers.scorer import ScorerSettings, TraceScorer

_PERIOD = 900
"""Seconds for which a price is cached. List prices change only on the quarter hour."""


class UnitPrices(Settings):
    """US dollars per million tokens."""

    input: NonNegativeFloat
    """For input tokens."""
    output: NonNegativeFloat
    """For output tokens, reasoning included."""
    cached_input: NonNegativeFloat | None = None
    """For tokens read from the cache. The default is the input price."""
    cache_write: NonNegativeFloat | None = None
    """For tokens written to the cache. The default is the input price."""

    def rates(self, above: int) -> Rates:
        read, write = (
            self.input if p is None else p for p in (self.cached_input, self.cache_write)
        )
        return Rates(above, *(p / 1e6 for p in (self.input, read, write, self.output, self.output)))


class Price(UnitPrices):
    """US dollars per million tokens."""

    above: dict[PositiveInt, UnitPrices] = {}
    """Tiers: a call with more input tokens than this pays these prices for all of its tokens."""

    def tariff(self) -> Tariff:
        tiers = {-1: self, **self.above}
        return tuple(tiers[start].rates(start) for start in sorted(tiers, reverse=True))


class CostSettings(ScorerSettings):
    kind: Literal["cost"] = "cost"
    """The kind of scorer."""
    max_dollars: PositiveFloat | None = None
    """Fail an interaction that costs more."""
    prices: dict[str, Price] = {}
    """Your own prices by model name or `*` pattern. They come before the list prices."""

    def build(self, name: str) -> "Cost":
        return Cost(self)


class Cost(TraceScorer):
    def __init__(self, settings: CostSettings) -> None:
        self._limit = settings.max_dollars
        self._own = {name.lower(): price.tariff() for name, price in settings.prices.items()}
        self._tariff = lru_cache(4096)(self._look_up)

    def score(self, interaction: Interaction) -> Score:
        dollars = None
        for call in interaction.calls:
            if call.input_tokens is None or call.output_tokens is None:
                if call.failed and not call.input_tokens and not call.output_tokens:
                    continue  # A rejected attempt is not billed.
                return Score("skipped", reason="no token usage in the trace")
            if not call.model:
                return Score("skipped", reason="no model name in the trace")
            tariff = self._tariff(call.model, call.provider, interaction.time // _PERIOD)
            if tariff is None:
                return Score("skipped", reason="no price for this model")
            dollars = (dollars or 0.0) + _charge(call, tariff)
        if dollars is None:
            return Score("skipped", reason="no token usage in the trace")
        if self._limit and dollars > self._limit:
            return Score("fail", dollars, f"cost ${dollars:.4g}, over ${self._limit:g}")
        return Score("pass", dollars)

    def _look_up(self, model: str, provider: str | None, period: float) -> Tariff | None:
        name = model.lower()
        matches = (own for pattern, own in self._own.items() if fnmatchcase(name, pattern))
        own = self._own.get(name) or next(matches, None)
        return own or listed_tariff(model, provider, period * _PERIOD)


def _charge(call: ModelCall, tariff: Tariff) -> float:
    read, written = call.cached_input_tokens or 0, call.cache_write_tokens or 0
    reasoning = call.reasoning_tokens or 0
    # A part larger than its total shows that the emitter left it out of the total.
    fresh, visible = call.input_tokens or 0, call.output_tokens or 0
    if fresh >= read + written:
        fresh -= read + written
    if visible >= reasoning:
        visible -= reasoning
    for rates in tariff:
        if fresh + read + written > rates.above:
            break
    return (
        fresh * rates.input
        + read * rates.cached_input
        + written * rates.cache_write
        + visible * rates.output
        + reasoning * rates.reasoning
        + rates.request
    )
