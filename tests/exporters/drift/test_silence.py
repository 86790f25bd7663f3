import pytest

from exporters.drift import Watch
from tests.exporters.drift.timeline import DAY, HOUR, MINUTE, MONDAY, App, pages, told

STOPPED = [("traces_stopped", {})]


def test_a_busy_app_that_stops_pages_and_resolves(app):
    [alert] = app.idle(3 * HOUR)
    assert pages([alert]) == STOPPED
    assert alert.began == app.now - 3 * HOUR
    assert told(app.run(100), "resolved") == STOPPED


def test_our_own_downtime_is_not_the_apps_silence(app):
    app.restart(down=DAY)
    assert pages(app.idle(10 * MINUTE)) == []
    assert pages(app.send([], after=DAY)) == []  # the machine slept
    assert pages(app.idle(3 * HOUR)) == STOPPED


def test_nothing_has_stopped_before_the_first_trace():
    assert App(max_silence_seconds=60).idle(DAY) == []


def test_on_the_first_day_silence_is_information():
    app = App()
    app.run(500, seconds=50)
    [alert] = app.idle(HOUR)
    assert (alert.kind, alert.page) == ("traces_stopped", False)


def test_a_fixed_limit_pages_from_the_start():
    app = App(max_silence_seconds=200)
    app.run(100)
    assert pages(app.idle(5 * MINUTE)) == STOPPED


def keep_office_hours(app, until):
    while app.now < MONDAY + until:
        day, second = divmod(app.now - MONDAY, DAY)
        is_open = day % 7 < 5 and 9 * HOUR <= second < 17 * HOUR
        app.send([app.trace()] if is_open else [], after=12 * MINUTE)


@pytest.fixture(scope="module")
def office():
    app = App()
    keep_office_hours(app, 15 * DAY)
    return app


def test_nights_and_weekends_are_quiet_from_the_first_week(office):
    assert pages(office.changes) == []


@pytest.mark.parametrize("hour", [0, 12])
def test_an_office_app_that_does_not_start_or_stops_at_noon_pages_that_day(office, hour):
    app = App()
    app.watch, app.now = Watch(app.settings, office.watch.snapshot()), office.now
    keep_office_hours(app, 15 * DAY + hour * HOUR)
    [page] = [alert for alert in app.idle((24 - hour) * HOUR) if alert.page]
    assert max(hour, 9) < (page.time % DAY) / HOUR < 14


def test_traces_that_come_without_any_verdict(app):
    def unsampled(scored):
        del scored.scores["faithfulness"], scored.scores["relevance"]

    app.run(100)
    assert pages(app.run(2000, unsampled, seconds=HOUR)) == [("scoring_stopped", {})]
    assert told(app.run(100), "resolved") == [("scoring_stopped", {})]
