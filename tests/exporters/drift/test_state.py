"""The watch's memory is bounded, private and sound, whatever it is given."""

import json
import zlib

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exporters.drift import DriftSettings, Watch
from sampler.interaction import Interaction
from scorers.score import Score, Scored
from tests.exporters.drift.timeline import DAY, HOUR, MONDAY, App, pages


def plain(watch):
    return zlib.decompress(watch.snapshot().partition(b"\n")[2])


def test_endless_distinct_values_take_no_more_room_and_blind_nothing():
    app = App(max_values=50)

    def unique(scored):
        scored.interaction.slices["user"] = scored.interaction.trace_id

    app.run(3000, unique, seconds=3 * HOUR, each=200)
    size = len(plain(app.watch))
    assert app.run(20_000, unique, seconds=20 * HOUR, each=200) == []
    assert len(plain(app.watch)) < 1.3 * size
    assert app.watch.report(app.now).pooled_dimensions == ["user"]
    alerts = app.run(1000, unique, app.failing(0.6, route="returns"))
    assert pages(alerts) == [("score_drop", {"route": "returns"})]


def test_a_slice_that_is_gone_expires(app):
    app.run(1000, lambda _: app.trace(tenant="departed"))
    assert b"departed" in plain(app.watch)
    app.run(1000, seconds=40 * DAY)
    assert b"departed" not in plain(app.watch)


def test_no_text_user_or_session_is_saved():
    app = App(topics=5)
    batch = [app.trace() for _ in range(500)]
    for number, scored in enumerate(batch):
        scored.interaction.input = scored.interaction.output = f"secret question {number}"
        scored.interaction.session_id = scored.interaction.user_id = f"secret-{number}"
        scored.scores["faithfulness"] = Score("fail", reason="secret")
    app.watch.label([scored.interaction for scored in batch])
    app.send(batch)
    assert b"secre" not in plain(app.watch)


@pytest.mark.parametrize("damage", [lambda b: b[:-40], lambda b: b.replace(b"drift 1", b"drift 9")])
def test_an_unusable_state_starts_afresh_and_says_so(app, damage, caplog):
    watch = Watch(app.settings, damage(app.watch.snapshot()))
    assert watch.report(app.now).warming_up
    assert "starts afresh" in caplog.text


scores = st.builds(
    Score,
    st.sampled_from(["pass", "fail", "fail", "skipped", "error"]),
    st.none() | st.floats(),
    version=st.sampled_from(["", "2"]),
    weight=st.sampled_from([1, 1, 10, 1e6, 0, float("nan")]),
)
labels = st.dictionaries(
    st.sampled_from(["route", "model", "topic", ""]), st.text("aß\n", max_size=1)
)
traces = st.builds(
    Scored,
    st.builds(Interaction, st.just("id"), st.just(0), slices=labels, input=st.text(max_size=9)),
    st.dictionaries(st.sampled_from(["tone", "errors", "latency", "cost"]), scores),
)
steps = st.tuples(
    st.lists(traces, max_size=3),
    st.sampled_from([1, 60]),
    st.sampled_from([0, 1, 600, DAY, 50 * DAY, -HOUR]),
    st.sampled_from(["", "restart", "accept"]),
)


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, max_examples=40)
@given(st.lists(steps, max_size=12))
def test_alerts_fire_before_they_resolve_and_the_open_ones_add_up(timeline):
    floors = [{"scorer": "tone", "min_pass_rate": 0.9}]
    config = DriftSettings(max_values=2, topics=2, floors=floors, resolve_after_seconds=0)
    watch, now, open_ids = Watch(config), MONDAY, set()
    for batch, copies, seconds, then in timeline:
        now += seconds
        watch.label([scored.interaction for scored in batch])
        changes = watch.observe(batch * copies, now)
        report = watch.report(now)
        if then == "restart":
            watch = Watch(config, watch.snapshot())
        changes += watch.observe([], now)
        if then == "accept" and (found := [a for a in watch.open_alerts() if a.kind != "floor"]):
            changes += [watch.accept(found[0].id, now), *watch.observe([], now)]
        for alert in changes:
            (open_ids.add if alert.state == "firing" else open_ids.remove)(alert.id)
        assert open_ids == {alert.id for alert in watch.open_alerts()}
        json.dumps(msgspec.to_builtins([changes, report]), allow_nan=False)
        assert report.lines(every_slice=True)
