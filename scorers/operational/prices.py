"""Unit prices from genai-prices. It is slow to import and to call, so callers cache."""

import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice, Provider


class Rates(NamedTuple):
    """Dollars per token, and per request, for calls with more than `above` input tokens."""

    above: int
    input: float
    cached_input: float
    cache_write: float
    output: float
    reasoning: float
    request: float = 0.0


Tariff = tuple[Rates, ...]
"""Highest tier first. A call pays one tier's rates for all of its tokens."""

# OpenTelemetry's names that genai-prices does not know, or takes for another provider.
_PROVIDERS = {
    "x_ai": "x-ai",
    "gcp.gen_ai": "google",
    "azure.ai.openai": "azure",
    "az.ai.openai": "azure",
    "azure.ai.inference": "azure",
    "az.ai.inference": "azure",
}
_BEDROCK_ID = re.compile(r"(?:[a-z-]+\.)?(?:anthropic|amazon|meta|mistral|cohere|ai21|deepseek)\.")
# No one else can host these, so whatever client or gateway called them, the maker's price holds.
_CLOSED = re.compile(r"claude|gemini|gpt-(?!oss)|chatgpt|o\d|grok|deepseek-(?:chat|reasoner)")


def listed_tariff(model: str, provider: str | None, time: float) -> Tariff | None:
    """The list price at that time, or None when the model has none."""
    found = _find(model.lower().removeprefix("models/"), provider and provider.lower())
    if found is None:
        return None
    price = found.get_prices(datetime.fromtimestamp(time, UTC))
    if price.input_mtok is None and price.output_mtok is None and not found.id.endswith("free"):
        return None
    tiers = [tier for listed in vars(price).values() for tier in getattr(listed, "tiers", ())]
    starts = sorted({-1, *(tier.start for tier in tiers)}, reverse=True)
    return tuple(_rates(price, above) for above in starts)


def _find(model: str, provider: str | None) -> "ModelInfo | None":
    # The snapshot's own look-up remembers every miss, which traffic could grow without bound.
    from genai_prices.data_snapshot import find_provider_by_id, get_snapshot

    providers = get_snapshot().providers

    def named(name: str) -> "Provider | None":
        return find_provider_by_id(providers, _PROVIDERS.get(name, name))

    def maker(name: str) -> "Provider | None":
        return next((p for p in providers if p.model_match and p.model_match.is_match(name)), None)

    prefix, _, bare = model.partition("/")
    last = model.rpartition("/")[2]
    candidates = [(named(provider), model)] if provider else []
    if _BEDROCK_ID.match(last):
        candidates.append((named("aws"), last))
    if provider in (None, "litellm"):
        candidates.append((named(prefix), bare) if bare else (maker(model), model))
    if _CLOSED.match(last):
        candidates.append((maker(last), last))
    for seller, name in candidates:
        if seller and (found := seller.find_model(name, all_providers=providers)):
            return found
    return None


def _rates(price: "ModelPrice", above: int) -> Rates:
    from genai_prices.types import TieredPrices

    def unit(key: str, otherwise: float = 0.0, per: float = 1e6) -> float:
        listed = getattr(price, key)
        if isinstance(listed, TieredPrices):
            reached = (tier.price for tier in reversed(listed.tiers) if tier.start <= above)
            listed = next(reached, listed.base)
        return otherwise if listed is None else float(listed) / per

    fresh, output = unit("input_mtok"), unit("output_mtok")
    return Rates(
        above,
        input=fresh,
        cached_input=unit("cache_read_mtok", fresh),
        cache_write=unit("cache_write_mtok", fresh),
        output=output,
        reasoning=unit("output_reasoning_mtok", output),
        request=unit("requests_kcount", per=1e3),
    )
