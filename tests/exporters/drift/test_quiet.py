"""What is not a regression pages nobody."""

import math

import pytest

from scorers.score import Score
from tests.exporters.drift.timeline import DAY, HOUR, App, pages, told


@pytest.mark.parametrize("seed", range(3))
def test_a_burst_of_steady_traffic_at_a_fresh_start(seed):
    assert App(seed).run(10_000, each=2000) == []


def test_traffic_moving_to_a_harder_slice_is_information(app):
    def move(_):
        return app.trace(route="legal") if app.chance.random() < 0.4 else None

    [alert] = app.run(9600, move, seconds=DAY)
    assert (alert.kind, alert.slice, alert.page) == ("mix_shift", {"route": "legal"}, False)
    assert alert.before.high < 0.12 < alert.after.low


@pytest.mark.parametrize("share", [0.02, 0.6])
def test_a_harder_new_tenant_learns_its_own_baseline_and_is_then_watched(app, share):
    def sign_up(scored):
        if app.chance.random() < share:
            scored.interaction.slices["tenant"] = "new"
            scored.scores["latency"].value *= 5

    assert pages(app.run(10_000, sign_up, app.failing(0.35, tenant="new"), seconds=2 * HOUR)) == []
    alerts = app.run(10_000, sign_up, app.failing(0.98, tenant="new"), seconds=2 * HOUR)
    assert pages(alerts) == [("score_drop", {"tenant": "new"})]


def test_a_new_route_that_is_always_skipped(app):
    def add_route(scored):
        if app.chance.random() < 0.3:
            scored.interaction.slices["route"] = "chat"
            scored.scores["faithfulness"] = Score("skipped", reason="no context")

    assert pages(app.run(20_000, add_route, seconds=6 * HOUR, each=200)) == []


@pytest.mark.parametrize(("limit", "expected"), [(2, 0), (0, 1)])
def test_one_users_retries(warm, limit, expected):
    app = warm(events_per_session=limit)

    def retry(_):
        if app.chance.random() < 0.2:
            scored = app.trace(route="returns", tenant="a")
            scored.interaction.session_id = "stuck"
            scored.scores["faithfulness"] = Score("fail")
            return scored
        return None

    assert len(pages(app.run(2000, retry, seconds=2 * HOUR))) == expected


def test_changes_in_the_sample_rate_with_a_dimension_that_only_samples_have():
    app = App()

    def sample(rate):
        def bend(scored):
            german = app.chance.random() < 0.3
            scored.scores["latency"].value *= 3 if german else 1
            scored.scores["relevance"] = app.verdict(0.2 if german else 0.02, weight=1 / rate)
            scored.scores["faithfulness"].weight = 1 / rate
            if app.chance.random() < rate:
                scored.interaction.slices["language"] = "de" if german else "en"
            else:
                del scored.scores["faithfulness"], scored.scores["relevance"]

        return bend

    for rate in (1, 0.02, 1, 0.2):
        assert app.run(7200, sample(rate), seconds=DAY * 0.75) == []


def test_a_daily_cycle_in_failures_and_latency():
    app = App()

    def follow_the_clock(scored):
        load = math.sin(2 * math.pi * app.now / DAY)
        scored.scores["latency"].value *= 1.3**load
        scored.scores["relevance"] = app.verdict(0.08 * 1.4**load)

    alerts = app.run(24_000, follow_the_clock, seconds=2.5 * DAY, each=125)
    assert told(alert for alert in alerts if alert.scorer in ("latency", "relevance")) == []
