from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data_snapshot import get_snapshot

from sampler.interaction import Gap, Interaction, ModelCall

NOW = datetime(2027, 1, 2, 12, tzinfo=UTC)
OWN = {"input": 1, "output": 10, "cached_input": 0.1, "cache_write": 2}


def cost(panel, *calls, when=NOW):
    interaction = Interaction("t", when.timestamp(), calls=list(calls), gap=Gap.NOT_SAMPLED)
    return panel.score(interaction)["cost"]


def call(model, given=1000, written=100, **fields):
    return ModelCall(model, input_tokens=given, output_tokens=written, **fields)


def listed(model, provider=None, when=NOW, **usage):
    usage = Usage(**{"input_tokens": 1000, "output_tokens": 100} | usage)
    price = calc_price(usage, model, provider_id=provider, genai_request_timestamp=when)
    return pytest.approx(float(price.total_price))


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google", "deepseek", "perplexity"])
@pytest.mark.parametrize("given", [1000, 200_000, 200_001, 300_000])
def test_cached_prices_agree_with_the_library_in_every_tier(panel, provider, given):
    models = next(p for p in get_snapshot().providers if p.id == provider).models
    parts = {"cached_input_tokens": 300, "cache_write_tokens": 200, "reasoning_tokens": 40}
    usage = {"cache_read_tokens": 300, "cache_write_tokens": 200, "output_reasoning_tokens": 40}
    scores = {m.id: cost(panel, call(m.id, given, provider=provider, **parts)) for m in models}
    priced = {model: score.value for model, score in scores.items() if score.judged}
    assert len(priced) >= len(models) / 2
    for model, dollars in priced.items():
        assert dollars == listed(model, provider, input_tokens=given, **usage), model


def test_a_price_that_changes_with_the_hour(panel):
    hours = [NOW.replace(year=2025, month=6, hour=hour) for hour in (12, 20)]
    day, night = (cost(panel, call("deepseek-chat"), when=when).value for when in hours)
    assert [day, night] == [listed("deepseek-chat", when=when) for when in hours]
    assert night < day


def test_each_call_is_priced_at_its_own_model(panel):
    parts = [cost(panel, call(model)).value for model in ("gpt-4o", "gpt-4o-mini")]
    assert cost(panel, call("gpt-4o"), call("gpt-4o-mini")).value == pytest.approx(sum(parts))
    assert parts[0] > parts[1]


@pytest.mark.parametrize("given", [130_213, 5], ids=["within the input", "left out of it"])
def test_cached_tokens_count_once(configured, given):
    used = call("mine", given, 0, cached_input_tokens=128_955, cache_write_tokens=1253)
    dollars = cost(configured(cost={"prices": {"mine": OWN}}), used).value
    assert dollars == pytest.approx((5 + 12_895.5 + 2 * 1253) / 1e6)


@pytest.mark.parametrize(("written", "reasoning", "billed"), [(1970, 956, 1970), (495, 1364, 1859)])
def test_reasoning_tokens_count_once(configured, written, reasoning, billed):
    used = call("mine", 0, written, reasoning_tokens=reasoning)
    assert cost(configured(cost={"prices": {"mine": OWN}}), used).value == pytest.approx(
        billed / 1e5
    )


@pytest.mark.parametrize(
    ("model", "provider", "same_as"),
    [
        ("anthropic.claude-opus-4-6-v1:0", None, ("anthropic.claude-opus-4-6-v1:0", "aws")),
        ("us.anthropic.claude-opus-4-6-v1:0", None, ("us.anthropic.claude-opus-4-6-v1:0", "aws")),
        ("openai/gpt-4o", None, ("gpt-4o", "openai")),
        ("models/gemini-2.5-flash", "gcp.gen_ai", ("gemini-2.5-flash", "google")),
        ("claude-sonnet-4-5", "openai", ("claude-sonnet-4-5", "anthropic")),
        ("grok-3", "x_ai", ("grok-3", "x-ai")),
    ],
)
def test_variants_of_a_name(panel, model, provider, same_as):
    assert cost(panel, call(model, provider=provider)).value == listed(*same_as)


def test_a_regional_prefix_keeps_its_surcharge(panel):
    names = (f"{region}.anthropic.claude-opus-4-6-v1:0" for region in ("us", "global"))
    regional, worldwide = (cost(panel, call(name)).value for name in names)
    assert regional == pytest.approx(1.1 * worldwide)


@pytest.mark.parametrize(
    ("calls", "reason"),
    [
        ([call("gpt-4o"), call("in-house-7b")], "no price for this model"),
        ([call("mistral-small", provider="ollama")], "no price for this model"),
        ([call("gpt-4o"), call("gpt-4o", written=None)], "no token usage in the trace"),
        ([ModelCall("gpt-4o", failed=True)], "no token usage in the trace"),
        ([], "no token usage in the trace"),
        ([call(None)], "no model name in the trace"),
    ],
)
def test_unknown_is_not_free(panel, calls, reason):
    score = cost(panel, *calls)
    assert (score.outcome, score.value, score.reason) == ("skipped", None, reason)


def test_a_rejected_attempt_does_not_hide_the_cost_of_its_retry(panel):
    assert cost(panel, ModelCall("gpt-4o", failed=True), call("gpt-4o")).value == listed("gpt-4o")


def test_own_prices_come_first_and_have_tiers_and_a_limit(configured):
    tiered = OWN | {"above": {1000: {"input": 2, "output": 20}}}
    prices = {"GPT-*": tiered, "gpt-4o-mini": {"input": 0, "output": 0}}
    panel = configured(cost={"prices": prices, "max_dollars": 0.003})
    low, high = (cost(panel, call("gpt-4o", given)) for given in (1000, 1001))
    assert (low.outcome, low.value) == ("pass", pytest.approx(0.002))
    assert (high.outcome, high.value) == ("fail", pytest.approx(0.004002))
    assert cost(panel, call("gpt-4o-mini")).value == 0
