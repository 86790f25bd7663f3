"""Each real problem is one page that names its slice."""

import pytest

from scorers.score import Score
from tests.exporters.drift.timeline import DAY, HOUR, App, pages, told

RETURNS = {"route": "returns"}


def test_a_drop_names_its_slice_its_start_its_rates_and_its_traces(app):
    app.run(1000, seconds=HOUR)
    began, failed = app.now, set()

    def note(scored):
        outcome = scored.scores["faithfulness"].outcome
        if (scored.interaction.slices["route"], outcome) == ("returns", "fail"):
            failed.add(scored.interaction.trace_id)

    [alert] = app.run(3000, app.failing(0.3, **RETURNS), note, seconds=3 * HOUR)
    assert (alert.kind, alert.scorer, alert.slice) == ("score_drop", "faithfulness", RETURNS)
    assert alert.page
    assert abs(alert.began - began) < HOUR / 2
    assert began < alert.time < began + HOUR
    assert alert.before.low < 0.04 < alert.before.high
    assert alert.after.low < 0.3 < alert.after.high
    assert len(alert.examples) == 5
    assert set(alert.examples) <= failed
    assert "route=returns" in alert.summary
    assert app.watch.open_alerts() == [alert]


@pytest.mark.parametrize("seed", range(5))
def test_a_gross_failure_is_caught_seconds_after_a_fresh_start(seed):
    app = App(seed)
    assert app.run(1500) == []
    assert told(app.run(1000, app.failing(0.6, **RETURNS))) == [("score_drop", RETURNS)]
    assert app.watch.report(app.now).warming_up


def test_a_gross_failure_is_caught_within_the_first_batch():
    app = App()
    batch = [app.trace() for _ in range(2500)]
    for scored in batch[1500:]:
        app.failing(0.6, **RETURNS)(scored)
    assert told(app.send(batch)) == [("score_drop", RETURNS)]


def test_a_drop_everywhere_names_no_slice(app):
    assert told(app.run(3000, app.failing(0.3))) == [("score_drop", {})]


def test_a_slow_decay_is_not_learned(app):
    for day in range(1, 6):
        app.run(9600, app.failing(0.04 + 0.012 * day, route="billing"), seconds=DAY)
    assert told(app.changes) == [("score_drop", {"route": "billing"})]


@pytest.mark.parametrize("share", [0.1, 1])
def test_a_new_version_is_held_to_the_one_before(app, share):
    def roll_out(scored):
        if app.chance.random() < share:
            scored.interaction.slices["version"] = "2"

    alerts = app.run(5000, roll_out, app.failing(0.22, version="2"))
    assert told(alerts) == [("score_drop", {"version": "2"})]
    rolled_back = app.run(1000, seconds=2 * HOUR)
    assert told(rolled_back, "resolved") == [("score_drop", {"version": "2"})]


def test_two_names_for_the_same_traffic_are_one_page():
    app = App()

    def with_prompt(scored):
        scored.interaction.slices["prompt"] = scored.interaction.slices["route"]

    app.run(5000, with_prompt)
    [alert] = app.run(500, with_prompt, app.failing(0.5, **RETURNS))
    assert list(alert.slice.values()) == ["returns"]


def test_a_fault_where_two_slices_meet_is_one_page(app):
    assert len(pages(app.run(6000, app.failing(0.9, tenant="a", **RETURNS)))) == 1


def test_two_separate_faults_are_two_pages(app):
    alerts = app.run(4000, app.failing(0.4, **RETURNS), app.failing(0.4, ["relevance"], tenant="b"))
    assert sorted(map(str, pages(alerts))) == [
        str(("score_drop", RETURNS)),
        str(("score_drop", {"tenant": "b"})),
    ]


def test_an_open_alert_on_all_traffic_hides_no_later_outage(app):
    app.run(5000, app.failing(0.18), seconds=6 * HOUR)
    app.run(2000, app.failing(0.18), app.failing(0.9, **RETURNS), seconds=2 * HOUR)
    assert pages(app.changes) == [("score_drop", {}), ("score_drop", RETURNS)]


def test_a_retrieval_outage_shows_as_skips(app):
    def lose_context(scored):
        if scored.interaction.slices["route"] == "returns":
            scored.scores["faithfulness"] = Score("skipped", reason="no context")

    assert told(app.run(500, lose_context)) == [("skip_rise", RETURNS)]


def test_failed_requests_are_one_alert_even_where_they_lack_a_label():
    app = App()

    def fail(rate):
        def bend(scored):
            scored.scores["errors"] = app.verdict(rate)
            if scored.scores["errors"].outcome == "fail":
                scored.interaction.error = True
                del scored.interaction.slices["tenant"]
                scored.scores["faithfulness"] = scored.scores["relevance"] = Score("skipped")
                scored.scores["latency"].value = 30

        return bend

    assert app.run(10_000, fail(0.01), each=500) == []
    assert told(app.run(1000, fail(0.4))) == [("error_rise", {})]


@pytest.mark.parametrize(
    ("scorer", "share", "factor"), [("latency", 1, 2), ("cost", 1, 1.5), ("latency", 0.1, 20)]
)
def test_a_fast_slice_that_gets_slower_or_dearer_is_seen(app, scorer, share, factor):
    def bend(scored):
        if scored.interaction.slices["route"] == "returns" and app.chance.random() < share:
            scored.scores[scorer].value *= factor

    assert pages(app.run(4000, bend, seconds=2 * HOUR)) == [(f"{scorer}_rise", RETURNS)]


def test_rates_are_weighted(app):
    def bend(scored):
        heavy = scored.interaction.slices["tenant"] in "ab"
        if scored.interaction.slices["route"] == "returns":
            scored.scores["faithfulness"] = Score(
                "fail" if heavy else "pass", weight=1 + 99 * heavy
            )

    app.run(1000, bend)
    assert app.changes[0].after.rate > 0.95


def test_a_language_that_every_sample_has_is_not_blamed_for_a_drop_everywhere():
    app = App()

    def sample(scored):
        if app.chance.random() < 0.4:
            scored.interaction.slices["language"] = "en"
        else:
            del scored.scores["faithfulness"], scored.scores["relevance"]

    app.run(5000, sample, each=500)
    assert told(app.run(2000, app.failing(0.5), sample)) == [("score_drop", {})]
