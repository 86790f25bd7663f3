import pytest

from sampler.errors import UserError
from scorers.score import Score
from tests.exporters.drift.timeline import DAY, HOUR, pages, told

RETURNS = {"route": "returns"}
DROP = [("score_drop", RETURNS)]


def test_it_resolves_under_the_same_id_once_recovery_has_held(app):
    [fired] = app.run(1000, app.failing(0.5, **RETURNS))
    assert app.run(3000) == []
    [resolved] = app.run(300, seconds=900)
    assert (resolved.id, resolved.state, resolved.accepted) == (fired.id, "resolved", False)
    assert app.watch.open_alerts() == []
    assert told(app.run(1000, app.failing(0.5, **RETURNS))) == DROP


def test_a_fault_that_comes_and_goes_is_one_page(app):
    for _ in range(4):
        app.run(500, app.failing(0.8, **RETURNS), seconds=300)
        app.run(2000, seconds=300)
    assert [alert.state for alert in app.changes] == ["firing"]


def test_an_open_incident_never_becomes_the_baseline(app):
    alerts = app.run(30_000, app.failing(0.2, **RETURNS), seconds=40 * DAY, each=500)
    assert [alert.state for alert in alerts if alert.kind == "score_drop"] == ["firing"]
    report = app.watch.report(app.now)
    [reach] = [r for r in report.reach if (r.scorer, r.slice) == ("faithfulness", RETURNS)]
    assert reach.rate < 0.05


@pytest.mark.parametrize("where", [RETURNS, {}])
def test_an_accepted_level_is_the_new_baseline(app, where):
    [fired] = app.run(1000, app.failing(0.3, **where))
    accepted = app.watch.accept(fired.id, app.now)
    assert (accepted.id, accepted.state, accepted.accepted) == (fired.id, "resolved", True)
    assert app.run(6000, app.failing(0.3, **where), seconds=HOUR) == []
    assert told(app.run(2000, app.failing(0.8, **where))) == [("score_drop", where)]


def test_accepted_latency_is_the_new_baseline(app):
    def slower(factor):
        def bend(scored):
            if scored.interaction.slices["route"] == "returns":
                scored.scores["latency"].value *= factor

        return bend

    app.watch.accept(app.run(1000, slower(3))[0].id, app.now)
    assert told(app.run(6000, slower(3), seconds=HOUR)) == []
    assert pages(app.run(1000, slower(9))) == [("latency_rise", RETURNS)]


def test_only_an_open_alert_can_be_accepted(app):
    with pytest.raises(UserError, match="no open alert has the id 'nope'"):
        app.watch.accept("nope", app.now)


def test_several_signals_are_one_page_that_stays_open_until_all_recover(warm):
    app = warm(resolve_after_seconds=0)
    page, part = app.run(1000, app.failing(0.5, ["faithfulness", "relevance"], **RETURNS))
    assert (page.page, part.page, part.part_of) == (True, False, page.id)
    assert app.run(4000, app.failing(0.5, [part.scorer], **RETURNS)) == []
    assert [(a.id, a.state) for a in app.run(4000)] == [
        (part.id, "resolved"),
        (page.id, "resolved"),
    ]


def test_accepting_a_page_accepts_its_parts(app):
    both = app.failing(0.5, ["faithfulness", "relevance"], **RETURNS)
    page, part = app.run(1000, both)
    app.watch.accept(page.id, app.now)
    app.restart()
    assert [(alert.id, alert.accepted) for alert in app.run(3000, both)] == [(part.id, True)]


def test_a_later_problem_in_the_same_slice_is_a_new_page(app):
    first = app.failing(0.5, **RETURNS)
    app.run(3000, first, seconds=6 * HOUR)
    app.run(1000, first, app.failing(0.5, ["relevance"], **RETURNS), seconds=HOUR)
    assert pages(app.changes) == DROP * 2


def test_restarts_lose_neither_evidence_nor_alerts(warm):
    steady, restarted = warm(), warm()
    for app in (steady, restarted):
        for rate in [0.25] * 20 + [0.04] * 60:
            app.run(100, app.failing(rate, **RETURNS), seconds=120)
            if app is restarted:
                app.restart()
    assert told(steady.changes) == told(steady.changes, "resolved") == DROP
    assert [(a.state, a.slice, a.after) for a in restarted.changes] == [
        (a.state, a.slice, a.after) for a in steady.changes
    ]


def stricter(app, rate, returns_rate):
    def bend(scored):
        own = returns_rate if scored.interaction.slices["route"] == "returns" else rate
        scored.scores["relevance"] = app.verdict(own, version="2")

    return bend


def test_a_new_scorer_version_starts_a_new_baseline(app):
    assert app.run(5000, stricter(app, 0.3, 0.3)) == []
    assert app.watch.report(app.now).warming_scorers == ["relevance"]
    assert told(app.run(1000, stricter(app, 0.3, 0.9))) == DROP


def test_an_open_alert_outlives_its_scorers_version(warm):
    app = warm(resolve_after_seconds=0)
    [fired] = app.run(1000, app.failing(0.6, ["relevance"], **RETURNS))
    assert app.run(5000, stricter(app, 0.15, 0.7)) == []
    assert [(a.id, a.state) for a in app.run(6000, stricter(app, 0.15, 0.15))] == [
        (fired.id, "resolved")
    ]


FLOOR = {"scorer": "faithfulness", "min_pass_rate": 0.9, "slice": {"route": "legal"}}


def test_a_floor_pages_for_a_slice_that_was_always_below_it(warm):
    app = warm(floors=[FLOOR, FLOOR | {"slice": {"route": "search"}}])
    [alert] = app.run(6000)
    assert (alert.kind, alert.slice, alert.page) == ("floor", {"route": "legal"}, True)
    assert alert.after.low > 0.1
    with pytest.raises(UserError, match="a floor cannot be accepted"):
        app.watch.accept(alert.id, app.now)
    assert told(app.run(3000, app.failing(0.01, route="legal")), "resolved") == told([alert])


def test_one_failure_breaks_no_floor(warm):
    app = warm(floors=[{"scorer": "tone", "min_pass_rate": 0.999}])
    scored = app.trace()
    scored.scores["tone"] = Score("fail")
    assert app.send([scored]) == []


def test_removing_a_floor_resolves_its_alert(warm):
    app = warm(floors=[FLOOR])
    app.run(6000)
    app.settings = warm().settings
    app.restart()
    assert told(app.send([]), "resolved") == [("floor", {"route": "legal"})]


def test_a_floor_and_a_drop_are_one_page_until_the_drop_is_accepted(warm):
    app = warm(floors=[FLOOR | {"min_pass_rate": 0.75, "slice": RETURNS}])
    drop, floor = app.run(3000, app.failing(0.45, **RETURNS))
    assert (drop.kind, floor.kind, floor.part_of) == ("score_drop", "floor", drop.id)
    app.watch.accept(drop.id, app.now)
    assert pages(app.send([])) == [("floor", RETURNS)]
