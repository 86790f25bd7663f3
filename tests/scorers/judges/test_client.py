"""The wire, its faults, and the budget."""

import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from exporters.judging.books import Books
from exporters.store.settings import StoreSettings
from sampler.errors import UserError
from scorers.judges.client import BUDGET_SPENT
from tests.harness.mock_judge import Says, claims
from tests.harness.process import free_port

KEY = "not-a-real-key-7c1f"
DEAR = {"input": 100, "output": 1000}


def answers(count):
    return [f"You have {n} days." for n in range(count)]


def spent(path):
    return Books(path, StoreSettings()).spending()["main"]


def test_an_openai_request_is_ordinary(judge, scorer, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", KEY)
    assert scorer(api_key_env="JUDGE_KEY", url=f"{judge.url}/?api-version=1")().outcome == "pass"
    (asked,) = judge.asked
    assert asked.path == "/v1/chat/completions?api-version=1"
    assert asked.headers["authorization"] == f"Bearer {KEY}"
    assert asked.body.keys() == {"model", "messages", "max_tokens", "response_format"}
    assert asked.body["response_format"]["json_schema"]["strict"]


@pytest.mark.parametrize(
    ("path", "api"), [("", "anthropic"), ("/v1", "anthropic"), ("/v1/messages", "auto")]
)
def test_an_anthropic_request_is_ordinary(judge, scorer, monkeypatch, tmp_path, path, api):
    monkeypatch.setenv("JUDGE_KEY", KEY)
    settings = {"url": judge.url.removesuffix("/v1") + path, "api": api, "api_key_env": "JUDGE_KEY"}
    assert scorer(books=tmp_path / "b", price=DEAR, **settings)().outcome == "pass"
    (asked,) = judge.asked
    assert (asked.path, asked.headers["x-api-key"]) == ("/v1/messages", KEY)
    assert asked.body.keys() == {"model", "system", "messages", "max_tokens", "output_config"}
    assert spent(tmp_path / "b").dollars == pytest.approx(0.03)  # cache reads are input too


@pytest.mark.parametrize(
    "fault", [Says(status=429), Says(status=500), Says(status=529), Says(raw=b"")]
)
def test_a_passing_fault_is_retried_and_a_lasting_one_is_an_error(judge, scorer, fault):
    score = scorer()
    judge.script = [fault, fault]
    assert (score().outcome, len(judge.asked)) == ("pass", 3)
    judge.answer = fault
    failed = score("You have 31 days.")
    assert (failed.outcome, failed.value, len(judge.asked)) == ("error", None, 6)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Says(status=401), "API key"),
        (Says(status=307, headers={"location": "/elsewhere"}), "307"),
        (Says("insufficient_quota", status=429), "quota"),
        (Says(status=500, headers={"x-should-retry": "false"}), "500"),
        (Says(raw=b"<html>"), "could not be read"),
        (Says(raw=b'{"choices":[]}'), "could not be read"),
        (Says(raw=b'{"choices":[{"message":{"content":"\xff"}}]}'), "could not be read"),
        (Says(raw=b" " * (5 << 20)), "could not be read"),
        (Says("I would rather not."), "could not be read"),
        (Says(claims("yes"), ending="length"), "cut short"),
        (Says(claims("yes"), ending="content_filter"), "refused"),
        (Says(raw=b'{"choices":[{"message":{"content":null,"refusal":"No."}}]}'), "refused"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_final_fault_is_an_error_at_once_and_is_not_remembered(judge, scorer, fault, reason):
    judge.script, score = [fault], scorer()
    failed = score()
    assert (failed.outcome, failed.value, len(judge.asked)) == ("error", None, 1)
    assert reason in failed.reason
    assert score().outcome == "pass"


@pytest.mark.parametrize("slow", [Says(delay=0.5), Says(claims("yes"), drip=0.02)])
def test_a_slow_reply_times_out_and_stays_booked(judge, scorer, slow, tmp_path):
    judge.answer = slow
    score = scorer(books=tmp_path / "b", timeout_seconds=0.15, retries=0, price=DEAR)()
    assert (score.outcome, score.reason) == ("error", "the judge timed out")
    assert spent(tmp_path / "b").dollars > 2


@pytest.mark.parametrize("header", [{"retry-after": "0.3"}, {"retry-after-ms": "300"}])
def test_retry_after_is_obeyed(judge, scorer, header):
    judge.script = [Says(status=429, headers=header)]
    assert scorer()().outcome == "pass"
    assert judge.asked[1].time - judge.asked[0].time >= 0.3


def test_a_long_retry_after_leaves_the_judge_alone(judge, scorer):
    later = formatdate(time.time() + 600, usegmt=True)
    judge.script, score = [Says(status=429, headers={"retry-after": later})], scorer()
    assert [score(each).outcome for each in answers(2)] == ["error", "error"]
    assert len(judge.asked) == 1


def test_a_judge_that_keeps_failing_is_rested(judge, scorer, monkeypatch):
    monkeypatch.setattr("scorers.judges.client._PATIENCE_SECONDS", 0.1)
    judge.answer, score = Says(status=500, delay=0.05), scorer(retries=0)
    assert {score(each).outcome for each in answers(30)} == {"error"}
    assert len(judge.asked) == 8


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "https_proxy"])
def test_a_broken_environment_is_named(scorer, monkeypatch, variable):
    monkeypatch.setenv(variable, "nonsense://127.0.0.1:1")
    with pytest.raises(UserError, match=r"judges\.main: .*SSL_CERT_FILE"):
        scorer(url="https://127.0.0.2:1/v1")


def test_a_dead_judge_costs_nothing(scorer, tmp_path):
    score = scorer(books=tmp_path / "b", url=f"http://127.0.0.1:{free_port()}/v1")()
    assert (score.reason, spent(tmp_path / "b").calls) == ("the judge cannot be reached", 0)


def test_fields_that_a_server_refuses_are_dropped_for_good(judge, scorer):
    def fussy(asked):
        for field in ("max_tokens", "logprobs", "response_format"):
            if field in asked.body:
                hint = " Use max_completion_tokens." * (field == "max_tokens")
                return Says(f"{field} is not supported.{hint}", status=400)
        return {"score": 5}

    judge.answer = fussy
    score = scorer({"kind": "geval", "criterion": "Kind.", "steps": ["Read."], "samples": 1})
    assert [score(each).value for each in answers(2)] == [1, 1]
    assert len(judge.asked) == 4 + 2
    assert judge.asked[-1].body.keys() == {"model", "messages", "max_completion_tokens"}


def test_a_complaint_about_length_is_no_refusal_of_a_field(judge, scorer):
    complaint = "'max_tokens' or 'max_completion_tokens' is too large for this context length"
    judge.script, score = [Says(complaint, status=400)], scorer()
    assert [score(each).outcome for each in answers(2)] == ["error", "pass"]
    assert ["max_tokens" in each.body for each in judge.asked] == [True, True]


def test_the_limits_on_calls_and_concurrency_hold_for_many_threads(judge, scorer):
    judge.script, judge.answer = [Says(status=500)] * 3, Says(claims("yes"), delay=0.02)
    with ThreadPoolExecutor(16) as pool:
        scores = list(pool.map(scorer(max_calls_per_day=12, concurrency=3, retries=3), answers(40)))
    assert len(judge.asked) == 12
    assert 1 < judge.most_at_once <= 3
    assert sum(score.judged for score in scores) == 9
    assert {(s.outcome, s.reason) for s in scores if not s.judged} == {("skipped", BUDGET_SPENT)}


def test_dollars_are_booked_at_their_worst_and_outlast_a_restart(judge, scorer, tmp_path):
    limits = {"books": tmp_path / "b", "price": DEAR, "max_tokens": 20, "max_dollars_per_day": 0.5}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(scorer(**limits), answers(40)))
    restarted = scorer(**limits)
    assert [restarted(answer) for answer in answers(40)][-1].reason == BUDGET_SPENT
    assert 0 < len(judge.asked) * 0.03 == pytest.approx(spent(tmp_path / "b").dollars)
    assert spent(tmp_path / "b").dollars <= 0.5


def test_a_listed_model_is_priced(judge, scorer):
    assert scorer(model="gpt-4o", max_dollars_per_day=0.001)().reason == BUDGET_SPENT
    assert not judge.asked


def test_one_verdict_is_paid_for_once(judge, scorer, tmp_path):
    judge.answer = Says(claims("yes", "no"), delay=0.05)
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(scorer(books=tmp_path / "b"), ["You have 3 days."] * 4))
    lenient = scorer({"threshold": 0.5}, books=tmp_path / "b")("You have 3 days.")
    assert [score.outcome for score in (*scores, lenient)] == ["fail"] * 4 + ["pass"]
    assert len(judge.asked) == 1
    scorer(books=tmp_path / "b", model="another")("You have 3 days.")
    assert len(judge.asked) == 2


def test_neither_the_key_nor_personal_data_comes_back(judge, scorer, monkeypatch, caplog, tmp_path):
    monkeypatch.setenv("JUDGE_KEY", KEY)
    echo = claims("no", claim=f"Mail jo.bloggs@example.com with {KEY} \ud83d")
    judge.script = [Says(f"Wrong key {KEY}", status=401), echo]
    score = scorer(books=tmp_path / "b", api_key_env="JUDGE_KEY")
    told = repr([score(), score()]) + caplog.text + (tmp_path / "b").read_text("latin-1")
    assert "[EMAIL_" in told
    assert KEY not in told
    assert "bloggs" not in told


@pytest.mark.parametrize("value", ["", f"{KEY}\nmore"])
def test_an_unusable_key_is_named_and_not_shown(scorer, monkeypatch, value):
    monkeypatch.setenv("JUDGE_KEY", value)
    with pytest.raises(UserError, match=r"judges\.main\.api_key_env: JUDGE_KEY") as raised:
        scorer(api_key_env="JUDGE_KEY")
    assert KEY not in str(raised.value)
