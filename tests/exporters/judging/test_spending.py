"""Whom the chooser picks, and what the estimate makes of them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exporters.drift.alert import DAY, Rate
from exporters.judging.chooser import STRATA, UNKNOWN, Chooser, Odds, stratum_of
from exporters.judging.estimate import Sums, correction, estimate, forecast
from scorers.score import Score

PASS, FAIL, ERROR = Score("pass", 1.0), Score("fail", 0.0), Score("error", reason="down")
STRATUM = st.integers(0, UNKNOWN)


def test_strata_follow_the_local_score():
    scores = [FAIL, Score("fail", 0.99), Score("pass", 0.7), PASS, Score("skipped"), None]
    named = [STRATA[stratum_of(score)] for score in scores]
    assert named == ["highest", "high", "low", "lowest", "unknown", "unknown"]


@settings(max_examples=40)
@given(
    st.lists(STRATUM, min_size=1),
    st.lists(st.tuples(STRATUM, st.sampled_from([PASS, FAIL, ERROR]))),
    st.floats(0.001, 1),
)
def test_probabilities_rise_with_suspicion_leave_nobody_out_and_keep_the_rate(strata, past, rate):
    chooser = Chooser()
    for stratum, score in past:
        chooser.learn(stratum, score)
    chances = [odds.probability for odds in chooser.at_rate(strata, rate, 0)]
    assert all(0 < chances[stratum] <= 1 for stratum in strata)
    assert (np.diff(chances[:UNKNOWN]) <= 1e-9).all()
    assert np.mean([chances[stratum] for stratum in strata]) == pytest.approx(rate)


def test_a_quiet_app_has_everything_judged():
    chooser = Chooser()
    for hour in range(48):
        odds = chooser.paced([0, 3, 6, UNKNOWN] * 5, 1000 - hour % 24 * 20, hour * 3600)
        assert {each.probability for each in odds} == {1}


def test_a_flood_at_the_start_leaves_most_of_the_budget_for_later():
    chooser, spent = Chooser(), 0
    for second in range(600):
        spent += 100 * chooser.paced([6] * 100, 1000 - spent, DAY * 0.7 + second)[6].probability
    assert 250 < spent < 500


def test_a_busy_app_spends_its_budget_over_the_whole_day():
    chooser, batch = Chooser(), [0] * 10 + [6] * 80 + [UNKNOWN] * 10
    for day in range(2):
        spent = []
        for now in (day + np.arange(96) / 96) * DAY:
            odds = chooser.paced(batch, 500 - sum(spent), now)
            spent.append(sum(odds[stratum].probability for stratum in batch))
    assert 475 < sum(spent) <= 500
    assert sum(spent[:48]) == pytest.approx(250, rel=0.1)
    assert odds[UNKNOWN].probability >= spent[-1] / len(batch) * 0.9


def test_with_everything_judged_the_estimate_is_the_plain_rate():
    odds, sums = Odds(1, 0.9, 0.3), Sums()
    for score in [FAIL] * 10 + [PASS] * 90 + [ERROR] * 20:
        sums = sums.plus(forecast(1, odds)).plus(correction(1, odds, score))
    assert estimate(sums) == Rate.of(0.1, 100)
    assert estimate(forecast(1, odds).plus(correction(1, odds, ERROR))) is None


def test_with_no_failure_seen_the_interval_reaches_zero():
    odds = Odds(0.1, 1, 0.3)
    sums = Sums().plus(forecast(1, odds), 500).plus(correction(1, odds, PASS), 40)
    assert estimate(sums).low == 0 < estimate(sums).rate


def test_wrong_forecasts_weights_and_errors_bias_nothing():
    random = np.random.default_rng(0)
    # Each is how many there are, their weight, their true failure rate, and what is believed.
    groups = [(200, 1, 0.5, Odds(0.4, 1, 0.9)), (900, 2, 0.05, Odds(0.08, 0.7, 0.001))]
    truth, found = (100 + 90) / 2000, []
    for _ in range(300):
        sums = Sums()
        for count, weight, rate, odds in groups:
            sums = sums.plus(forecast(weight, odds), count)
            chosen = random.binomial(count, odds.probability)
            outcomes = random.multinomial(chosen, [0.9 * rate, 0.9 * (1 - rate), 0.1])
            for score, times in zip((FAIL, PASS, ERROR), outcomes, strict=True):
                sums = sums.plus(correction(weight, odds, score), times)
        found.append(estimate(sums))
    assert np.mean([each.rate for each in found]) == pytest.approx(truth, abs=0.005)
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.93
