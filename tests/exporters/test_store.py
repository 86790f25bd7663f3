"""The store's format, rollups and retention, and the golden cases in it."""

import random
from contextlib import ExitStack

import duckdb
import pytest

from exporters.store import schema
from exporters.store.interactions import Label
from exporters.store.records import Closed
from sampler.errors import UserError
from sampler.interaction import Interaction
from scorers.score import Score, Scored
from sidescore.config import Config
from sidescore.hub import Hub
from tests.harness.process import stored_bytes
from tests.harness.traffic import new_id

NOW, DAY = 1_798_891_200, 86_400
PASS, FAIL = Score("pass", 0.9), Score("fail", 0.2, "unsupported")


@pytest.fixture
def open_hub(tmp_path):
    with ExitStack() as stack:

        def hub(**config):
            opened = Hub(tmp_path / "it's.duckdb", Config(**config))
            stack.callback(opened.store.close)
            return opened

        yield hub


def closed(question="Why?", *, time=NOW, slices=None, **scores):
    trace_id = new_id().hex()
    interaction = Interaction(trace_id, time, slices=slices or {}, input=question, output="So.")
    return Closed(trace_id, new_id(8), 1, Scored(interaction, scores or {"faithfulness": PASS}))


def rows(hub, sql):
    return hub.store._database.query(sql)


def test_an_older_file_is_migrated_whole_or_not_at_all(open_hub, monkeypatch):
    hub = open_hub()
    hub.record([one := closed()], NOW)
    hub.store.close()
    added = "ALTER TABLE interactions ADD COLUMN note TEXT"
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, added, "no SQL"])
    with pytest.raises(UserError):
        open_hub()
    schema.MIGRATIONS.pop()
    migrated = open_hub()
    assert migrated.store.interactions.get(one.trace_id) == one.scored
    assert rows(migrated, "SELECT note FROM interactions") == [(None,)]


def test_a_newer_file_is_refused(open_hub, tmp_path):
    open_hub().store.close()
    with duckdb.connect(tmp_path / "it's.duckdb") as database:
        database.execute("UPDATE format SET version = 99")
    with pytest.raises(UserError, match="newer sidescore"):
        open_hub()


def test_rollups_are_weighted_by_hour_and_slice_and_outlive_the_text(open_hub):
    hub = open_hub()
    heavy, slices = Score("fail", 0.2, weight=10), {"route": "a\t'b\\"}
    for batch in (
        [closed(slices=slices, tone=heavy)],
        [closed(slices=slices, tone=heavy), closed()],
    ):
        hub.record(batch, NOW + 60)
    hub.backfill([closed(time=NOW - 1, slices=slices, tone=heavy)], NOW + 60)
    hub.tidy(NOW + 8 * DAY)
    columns = "hour, value, scores, weight, weighted_sum"
    assert rows(hub, f"SELECT {columns} FROM rollups WHERE dimension = 'route' ORDER BY hour") == [
        (NOW - 3600, slices["route"], 1, 10, 2),
        (NOW, slices["route"], 2, 20, 4),
    ]
    assert not rows(hub, "FROM interactions")
    hub.tidy(NOW + 91 * DAY)
    assert not rows(hub, "FROM rollups")
    assert hub.counts.interactions == 4


def test_what_people_or_alerts_rely_on_does_not_expire_and_the_rest_leaves_the_file(
    open_hub, tmp_path
):
    hub = open_hub()
    labelled, example = closed("labelled"), closed("example")
    failures = [closed(name, faithfulness=FAIL) for name in ("accepted", "unreviewed")]
    hub.record([labelled, example, *failures], NOW)
    hub.store.interactions.label(Label(NOW, labelled.trace_id, "faithfulness", True, "on-call"))
    by_input = {c.scored.interaction.input: c.id for c in hub.store.cases.read(["candidate"])}
    hub.store.cases.review(by_input["accepted"], "accepted")
    hub.record([recent := closed("recent")], NOW + 2 * DAY)
    hub.store.retention.expire(NOW + 8 * DAY, [example.trace_id])
    left = {trace_id for (trace_id,) in rows(hub, "SELECT trace_id FROM interactions")}
    assert left == {each.trace_id for each in (labelled, example, failures[0], recent)}
    assert hub.store.cases.count() == {"accepted": 1}
    hub.store.close()
    assert b"unreviewed" not in stored_bytes(tmp_path)


def test_the_files_stay_under_the_cap_and_keep_the_newest_and_the_labelled(open_hub, tmp_path):
    hub, noise, sizes = open_hub(store={"max_mib": 100}), random.Random(0), []
    hub.record([labelled := closed()], NOW)
    hub.store.interactions.label(Label(NOW, labelled.trace_id, "faithfulness", True, "on-call"))
    for second in range(50):
        batch = [closed(noise.randbytes(2500).hex()) for _ in range(800)]
        hub.record(batch, NOW + second)
        sizes.append(sum(path.stat().st_size for path in tmp_path.iterdir() if path.is_file()))
    assert 40 << 20 < max(sizes) <= 100 << 20
    assert hub.store.interactions.get(labelled.trace_id)
    assert hub.store.interactions.get(batch[0].trace_id)


def test_very_long_texts_come_back_whole_after_a_rewrite(open_hub):
    hub, long = open_hub(), "\N{GRINNING FACE} a line\n" * 15_000
    for _ in range(40):
        hub.record(batch := [closed(long) for _ in range(50)], NOW)
    assert hub.store.retention.forget("trace_id", batch[0].trace_id) == (1, 0)
    assert hub.store.interactions.get(batch[1].trace_id) == batch[1].scored


def test_pages_give_every_interaction_once_in_order_of_time(open_hub, monkeypatch):
    monkeypatch.setattr("exporters.store.interactions._PAGE", 3)
    hub, times = open_hub(), [5, 1, 2, 2, 2, 2, 9]
    hub.record([closed(time=time) for time in times], NOW)
    read, after = [], (0, "")
    while page := [each.interaction for each in hub.store.interactions.page(after)]:
        read, after = read + page, (page[-1].time, page[-1].trace_id)
    assert [each.time for each in read] == sorted(times)


def test_one_question_makes_one_case_and_a_review_stands(open_hub):
    hub = open_hub()
    asked = [
        "Where is my order, [PERSON_3f9a]?",
        "where is my order [PERSON_0b1c]",
        "Where is my refund?",
    ]
    hub.record([closed(question, faithfulness=FAIL) for question in asked], NOW)
    order, _ = hub.store.cases.read(["candidate"])
    hub.store.cases.review(order.id, "rejected")
    hub.record([closed(asked[0], faithfulness=FAIL)], NOW)
    assert [(c.count, c.state) for c in hub.store.cases.read(["candidate", "rejected"])] == [
        (3, "rejected"),
        (1, "candidate"),
    ]
    hub.tidy(NOW + 8 * DAY)
    hub.record([closed(asked[0], faithfulness=FAIL)], NOW + 8 * DAY)
    assert hub.store.cases.read(["candidate", "rejected"]) == []


def test_only_real_failures_are_promoted(open_hub):
    hub = open_hub()
    hub.record(
        [
            closed("a", faithfulness=Score("skipped", reason="no context")),
            closed("b", faithfulness=Score("error", reason="it raised")),
            closed("c", faithfulness=FAIL, refusal=FAIL),
            closed("d", latency=Score("fail", 9.0)),
        ],
        NOW,
    )
    assert hub.store.cases.count() == {}


def test_each_day_keeps_its_most_certain_failures(open_hub):
    hub = open_hub(golden={"daily_limit": 2})
    scores = {
        "weak": Score("fail", 0.4),
        "low": Score("fail", 0.1),
        "hard": Score("fail", 0.4, hard=True),
    }
    for question, score in scores.items():
        hub.record([closed(question, faithfulness=score)], NOW)
    hub.record([closed("tomorrow", faithfulness=scores["weak"])], NOW + DAY)
    kept = [case.scored.interaction.input for case in hub.store.cases.read(["candidate"])]
    assert kept == ["hard", "low", "tomorrow"]
