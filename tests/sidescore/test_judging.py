"""Judges in the sidecar. Most of these turn its engine by hand, on a clock of their own."""

import json
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest

from sampler.errors import UserError
from sidescore.config import Config
from sidescore.data_folder import DataFolder
from sidescore.server.sidecar import Sidecar
from sidescore.status import describe, describe_fate
from tests.harness.mock_judge import Says, claims, mock_judge
from tests.harness.process import stored_bytes, wait_for
from tests.harness.traffic import FAITHFUL, UNFAITHFUL, chat, new_id, rag_trace, request, span


@pytest.fixture
def judge():
    with mock_judge() as running:
        yield running


class Turned:
    """A sidecar with no ports, and no thread but the judges'."""

    def __init__(self, path):
        self.path, self.stack, self.now = path, ExitStack(), time.time()

    def start(self, config):
        self.stack.close()
        self.sidecar = Sidecar(Config(**config), DataFolder(self.path), self.stack)
        self.desk = self.sidecar.desk
        return self

    def send(self, *traces):
        """Returns their ids."""
        pipeline = self.sidecar._pipeline
        file = self.path.with_name("sent.pb")
        file.write_bytes(request([each for trace in traces for each in trace]))
        closed = [pipeline.finish(trace) for trace in pipeline.files().traces([file]) if trace]
        self.desk.hub.record(closed, self.now)
        return [each.trace_id for each in closed]

    def turn(self, seconds=0.0):
        self.now += seconds
        self.sidecar.engine.round(self.now)
        assert self.sidecar.engine.problem is None
        return self.desk.status()

    def until(self, condition, seconds=0.0):
        return wait_for(lambda: condition(status := self.turn(seconds)) and status, 20)

    def judged(self):
        return self.until(lambda status: not any(status.judging.waiting.values()))

    def score(self, trace_id):
        return self.desk.trace(trace_id).scored.scores.get("claims")

    def metrics(self):
        self.sidecar._publish_health()
        return self.desk.hub.metrics.render("")[0].decode()


@pytest.fixture
def app(tmp_path):
    turned = Turned(tmp_path / "data")
    yield turned
    turned.stack.close()


def traces(count, answer=FAITHFUL, **options):
    return [rag_trace(f"Can I return item SKU-10{n}?", answer, **options) for n in range(count)]


def test_score_prints_judged_scores_in_order_within_the_budget(judge, score, tmp_path):
    rows = [
        {"input": f"Item {n}?", "output": UNFAITHFUL, "context": "Mail jo@example.com."}
        for n in range(9)
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    lines = score(tmp_path / "rows.jsonl", **judge.config(max_calls_per_day=6))
    assert [line["input"] for line in lines] == [row["input"] for row in rows]
    outcomes = sorted(line["scores"]["claims"]["outcome"] for line in lines)
    assert (outcomes, len(judge.asked)) == (["fail"] * 6 + ["skipped"] * 3, 6)
    assert all("[EMAIL_" in a.data and "example.com" not in a.data for a in judge.asked)


def test_a_missing_key_stops_scoring_but_not_a_check_of_the_file(judge, run, score):
    config = judge.config(api_key_env="NO_SUCH_KEY")
    assert "NO_SUCH_KEY is not set" in run("config", "check", **config).stderr
    with pytest.raises(UserError, match="NO_SUCH_KEY is not set"):
        score(request(rag_trace()), **config)


def test_with_no_judge_there_is_no_thread_and_no_file(app):
    before = set(threading.enumerate())
    app.start({}).send(*traces(1))
    assert app.turn().judging is None
    assert not set(threading.enumerate()) - before
    assert not (app.path / "judges.sqlite").exists()


def test_verdicts_reach_the_store_status_metrics_and_golden_cases(judge, app):
    config = judge.config(model="gpt-4o") | {"golden": {"scorers": ["claims"]}}
    judge.script = ["garbage"]
    app.start(config).send(rag_trace("First?"))
    app.judged()
    bad, *_ = app.send(rag_trace(answer=UNFAITHFUL, root={"http.route": "/returns"}), *traces(3))
    status = app.judged()

    assert (status.interactions, status.scores["claims"]) == (5, {"error": 1, "fail": 1, "pass": 3})
    assert app.score(bad).findings[0].sentence == UNFAITHFUL
    assert [
        (case.scorer, case.scored.interaction.trace_id) for case in app.desk.cases(["candidate"])
    ] == [("claims", bad)]
    told, metrics = "\n".join(describe(status)), app.metrics()
    assert "5 of 1,000 calls" in told
    assert "claims in all traffic: 25% (" in told
    assert "one model family (GPT)" in told
    for line in (
        'sidescore_scores_total{outcome="fail",scorer="claims"} 1.0',
        'sidescore_weighted_scores_total{scorer="claims",outcome="pass"} 3.0',
        "sidescore_live_interactions_total 5.0",
        'sidescore_judge_spent_calls{judge="main"} 5.0',
        'sidescore_judged_failure_ratio{bound="estimate",scorer="claims"} 0.25',
        'bound="estimate",dimension="route",scorer="claims",value="/returns"} 1.0',
    ):
        assert line in metrics
    app.turn(700)  # the sums are merged
    assert app.start(config).turn().judging.rates == status.judging.rates


def test_by_default_a_judge_promotes_what_is_no_case_yet(judge, app):
    judge.answer = claims("no")
    ids = app.start(judge.config()).send(rag_trace("First?"), rag_trace("Second?", UNFAITHFUL))
    app.judged()
    cases = {c.scored.interaction.trace_id: c.scorer for c in app.desk.cases(["candidate"])}
    assert (cases, app.desk.status().cases) == (
        dict(zip(ids, ["claims", "faithfulness"], strict=True)),
        {"candidate": 2},
    )


def test_the_suspicious_are_judged_more_and_weigh_less(judge, app, monkeypatch):
    monkeypatch.setattr("random.random", random.Random(0).random)
    app.start(judge.config({"rate": 0.2}))
    bad, good = app.send(*traces(20, UNFAITHFUL), *traces(180))[:20], app.send(*traces(1))
    status = app.judged()
    counts = status.scores["claims"]
    assert counts["fail"] >= 18
    assert counts["pass"] < 45
    assert app.score(bad[0]).weight < 1.2
    assert app.score(good[0]) is None or app.score(good[0]).weight > 4
    overall = status.judging.rates[0].failures
    assert overall.low < 0.1 < overall.high < 0.3


def test_a_floor_on_a_judged_scorer_pages_and_says_it_is_uncalibrated(judge, app):
    floors = {"floors": [{"scorer": "claims", "min_pass_rate": 0.9}]}
    app.start(judge.config() | {"drift": floors}).send(*traces(12, UNFAITHFUL))
    (alert,) = app.until(lambda status: status.alerts, seconds=3).alerts
    assert (alert.kind, alert.scorer, alert.page) == ("floor", "claims", True)
    assert alert.summary.endswith("This scorer has not been calibrated.")
    assert app.start({}).turn().alerts == []


def test_what_is_chosen_waits_for_a_resting_judge(judge, app):
    judge.script = [Says(status=429, headers={"retry-after": "600"})]
    config = judge.config(concurrency=1)
    *_, last = app.start(config).send(*traces(4))
    status = app.until(lambda status: status.scores.get("claims"))
    assert "Judge main: the judge answered with status 429" in status.live.problems
    assert (status.judging.waiting, len(judge.asked)) == ({"claims": 3}, 1)
    assert "waiting for its judge" in "".join(describe_fate(last, app.desk.trace(last)))
    assert app.start(config).judged().scores["claims"] == {"error": 1, "pass": 3}


def test_broken_books_stop_the_judge_and_nothing_else(judge, app):
    app.start(judge.config()).turn()
    (app.path / "judges.sqlite").write_bytes(b"garbage" * 1000)
    app.turn(700)
    app.send(*traces(2))
    status = app.turn()
    assert (status.interactions, judge.asked) == (2, [])
    assert "No judge is asked" in status.live.problems[0]


def test_forget_erases_verdicts_and_sends_nothing_more(judge, app):
    judge.answer = claims("no", claim="A telling quotation")
    theirs = {"root": {"user.id": "u1"}}
    app.start(judge.config(concurrency=1)).send(rag_trace("First?", **theirs))
    app.judged()
    judge.answering.clear()
    app.send(*traces(3, **theirs))
    app.until(lambda _: len(judge.asked) == 2)
    app.desk.forget("user_id", "u1")
    judge.answer = claims("yes")
    judge.answering.set()
    app.send(rag_trace("Someone else?"))
    assert app.judged().scores["claims"] == {"fail": 1, "pass": 1}
    app.stack.close()
    assert len(judge.asked) == 3
    assert b"telling" not in stored_bytes(app.path)


def test_a_call_that_waits_to_be_tried_again_is_not_sent_once_erased(judge, app):
    judge.script = [Says(status=429, headers={"retry-after": "1"})]
    (theirs,) = app.start(judge.config(concurrency=1)).send(rag_trace("Mine?"))
    app.until(lambda _: judge.asked)
    app.desk.forget("trace_id", theirs)
    before = len(judge.asked)
    app.send(rag_trace("Someone else?"))
    app.until(lambda status: status.scores.get("claims"))
    assert [each.part("question") for each in judge.asked[before:]] == ["Someone else?"]


def test_a_user_who_returns_after_being_erased_is_not_paid_for_twice(judge, app):
    app.start(judge.config()).desk.forget("user_id", "u1")
    for _ in range(2):
        app.send(rag_trace("Again?", root={"user.id": "u1"}))
        status = app.judged()
    assert (status.scores["claims"], len(judge.asked)) == ({"pass": 2}, 1)


def test_ctrl_c_does_not_wait_for_a_judge_that_hangs(judge, tmp_path):
    row = {"input": "How long?", "output": FAITHFUL, "context": FAITHFUL}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    (tmp_path / "config.yaml").write_text(json.dumps(judge.config()))
    judge.answering.clear()
    # A shell's background job inherits an ignored SIGINT.
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    main = f"{heed}; from sidescore.cli import main; main()"
    command = [sys.executable, "-c", main, "score", "--config", "config.yaml", "rows.jsonl"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        try:
            wait_for(lambda: judge.asked, 30)
            process.send_signal(signal.SIGINT)
            assert process.wait(10) == 1
        finally:
            process.kill()


def test_with_no_text_kept_it_judges_and_keeps_none(judge, app):
    (bad,) = app.start(judge.config() | {"store": {"keep_text": False}}).send(
        *traces(1, UNFAITHFUL)
    )
    app.judged()
    assert (app.score(bad).outcome, app.score(bad).reason) == ("fail", None)
    app.stack.close()
    assert b"unworn" not in stored_bytes(app.path).lower()


def test_a_gateways_trace_of_our_own_call_is_dropped(judge, app):
    app.start(judge.config()).send(rag_trace())
    app.judged()
    (asked,) = judge.asked
    joined = bytes.fromhex(asked.headers["traceparent"].split("-")[1])
    app.send(
        [span(joined, chat(None, None))],
        [span(new_id(), chat(asked.data, "{}", system=asked.task))],
    )
    status = app.judged()
    assert (status.interactions, sum(status.dropped.values()), len(judge.asked)) == (1, 2, 1)


def test_a_conversation_is_judged_once_it_is_idle_and_only_if_it_is_whole(judge, app):
    judge.answer = {"resolution": 2, "coherence": 4}
    whole, holed = ({"root": {"session.id": name}} for name in ("whole", "holed"))
    app.start(judge.config({"kind": "rubric", "rubric": "conversation"})).turn()
    app.turn(1)
    app.send(rag_trace("First?", **whole), rag_trace(None, None, **holed))
    app.turn(800)
    last, other = app.send(rag_trace("Second?", **whole), rag_trace("Second?", **holed))
    assert not app.turn(800).judging.waiting["claims"]
    app.turn(200)
    app.judged()
    assert app.score(last).value == 0.3
    assert app.score(other).reason == "not all of its turns were kept"
    app.turn(2000)
    (asked,) = judge.asked
    assert ("user: First?" in asked.part("history"), asked.part("question")) == (True, "Second?")


def test_anchors_tell_when_the_judge_has_moved(judge, app):
    config = judge.config()
    ids = app.start(config).send(*traces(6), *traces(2, UNFAITHFUL))
    app.judged()
    for number, trace_id in enumerate(ids):
        app.desk.label(trace_id, "claims", number < 6, "a")
    app.until(lambda status: status.calibrations, seconds=3)
    assert 'sidescore_scorer_kappa{scorer="claims"} 1.0' in app.metrics()
    assert len(judge.asked) == 8

    judge.answer = claims("no")
    app.turn(86_400)
    status = app.until(lambda status: "judge_moved" in [each.kind for each in status.alerts])
    (alert,) = (each for each in status.alerts if each.kind == "judge_moved")
    assert (status.scores["claims"]["pass"], status.calibrations["claims"].agreement.kappa) == (
        6,
        0,
    )
    assert app.desk.accept_alert(alert.id).accepted

    judge.answer = claims("yes")
    app.start(judge.config(model="another"))
    app.until(lambda status: any("were changed" in each.summary for each in status.alerts))


def test_a_stuck_judge_holds_up_nothing_and_a_kill_loses_nothing(judge, serve):
    judge.answering.clear()
    sidecar = serve(**judge.config({"rate": 1}, max_calls_per_day=10, concurrency=2))
    sidecar.send([each for trace in traces(9) for each in trace])
    assert sidecar.settled(9)["scores"]["faithfulness"] == {"pass": 9}
    wait_for(lambda: len(judge.asked) == 2)
    sidecar.kill()
    judge.answering.set()
    assert "2 of 10 calls" in sidecar.command("status").stdout
    sidecar.start()
    wait_for(lambda: sidecar.status()["scores"].get("claims") == {"pass": 8, "skipped": 1})
    assert (len(judge.asked), sidecar.stop()) == (10, 0)
