"""The judged failure rate of all traffic, from the few that were judged.

This is prediction-powered inference. Every trace adds what the local scorer leads us to expect of
it, and each judged one adds the error of that forecast, over the probability that it was judged.
Failures and verdicts are both estimated so, without bias, and the rate is their ratio.
"""

from typing import NamedTuple

from msgspec.structs import replace

from exporters.drift.alert import Rate
from exporters.judging.chooser import Odds
from scorers.score import Score


class Sums(NamedTuple):
    """They add up over traces. Their order is that of the store's columns."""

    failures: float = 0
    verdicts: float = 0
    failures_squared: float = 0
    product: float = 0
    verdicts_squared: float = 0
    forecast_failures: float = 0
    forecast_verdicts: float = 0
    forecast_variance: float = 0
    failed: float = 0
    judged: float = 0
    """These two are plain counts."""

    def plus(self, other: "Sums", times: float = 1) -> "Sums":
        return Sums._make(a + times * b for a, b in zip(self, other, strict=True))


def forecast(weight: float, odds: Odds) -> Sums:
    """What a trace adds when it arrives."""
    failures, verdicts = weight * odds.failure, weight * odds.verdict
    variance = weight * failures * (1 - odds.failure / odds.verdict) / odds.probability
    return Sums(*_moments(failures, verdicts), failures, verdicts, variance)


def correction(weight: float, odds: Odds, score: Score) -> Sums:
    """What it adds once it is judged."""
    failed = score.outcome == "fail"
    failures = odds.failure + (failed - odds.failure) / odds.probability
    verdicts = odds.verdict + (score.judged - odds.verdict) / odds.probability
    corrected = Sums(
        *_moments(weight * failures, weight * verdicts), failed=failed, judged=score.judged
    )
    return corrected.plus(Sums(*_moments(weight * odds.failure, weight * odds.verdict)), -1)


def estimate(sums: Sums) -> Rate | None:
    """Wilson's interval, for as many plain verdicts as would vary this much.

    A rare failure among the seldom judged weighs much, and until one is seen the spread seems
    small. So the spread that the forecasts imply counts if it is the larger.
    """
    if sums.judged < 1 or min(sums.verdicts, sums.forecast_verdicts, sums.verdicts_squared) <= 0:
        return None
    rate = min(max(sums.failures / sums.verdicts, 0), 1)
    usual = min(sums.forecast_failures / sums.forecast_verdicts, 1)
    seen = sums.failures_squared - 2 * rate * sums.product + rate**2 * sums.verdicts_squared
    events = min(
        sums.verdicts**2 / sums.verdicts_squared,
        usual * (1 - usual) * sums.forecast_verdicts**2 / sums.forecast_variance,
    )
    if 0 < rate < 1 and seen > 0:
        events = min(events, rate * (1 - rate) * sums.verdicts**2 / seen)
    found = Rate.of(rate, events)
    # Forecasts alone are no evidence that there is any failure, or any pass.
    low, high = found.low if sums.failed else 0.0, found.high if sums.failed < sums.judged else 1.0
    return replace(found, low=low, high=high)


def _moments(failures: float, verdicts: float) -> tuple[float, float, float, float, float]:
    return failures, verdicts, failures**2, failures * verdicts, verdicts**2
