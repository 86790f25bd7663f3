"""The client against llama.cpp. A model this small proves the protocol, not the verdicts."""

import os
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest

from exporters.judging.books import Books
from exporters.store.settings import StoreSettings
from scorers.judges.question import Opinion, Question, one_of, record
from scorers.judges.replies import verdict_in
from tests.harness.mock_judge import court_of, exhibit
from tests.harness.process import free_port, wait_for

pytestmark = pytest.mark.services

FOLDER = Path(__file__).parents[2] / ".services/model-server"
KEY = "a-key-for-tests"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    program = shutil.which("llama-server", path=f"{FOLDER}/llama/bin:{os.environ['PATH']}")
    assert program, "run tests/services/install"
    port, log = free_port(), tmp_path_factory.mktemp("llama") / "log"
    flags = (
        f"--host 127.0.0.1 --port {port} --api-key {KEY} --threads 1 --ctx-size 2048 --parallel 1"
    )
    with log.open("wb") as output:
        command = [program, "--model", FOLDER / "model.gguf", *flags.split()]
        process = subprocess.Popen(command, stdout=output, stderr=output)

    def is_ready():
        assert process.poll() is None, log.read_text()
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    try:
        wait_for(is_ready)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


@pytest.fixture
def config(url, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", KEY)

    def build(scorer=None, **judge):
        usual = {"url": url, "model": "smollm2", "api_key_env": "JUDGE_KEY", "temperature": 0}
        return {
            "judges": {"main": usual | {"max_tokens": 200, "timeout_seconds": 180} | judge},
            "scorers": {"claims": {"kind": "qag", "judge": "main"} | (scorer or {})},
        }

    return build


def ask(config, schema, read, books=None):
    question = Question("Answer briefly.", "What is the capital of France?", schema, read)
    with court_of(config, books) as court:
        return court.judges["main"].ask(question, exhibit())


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_both_protocols_carry_an_answer_and_its_cost(config, api, tmp_path):
    priced = config(api=api, price={"input": 1, "output": 1})
    opinion = ask(priced, None, lambda r: Opinion(["Paris" in r.text], []), tmp_path / "books")
    assert opinion.values == [True]
    tokens = Books(tmp_path / "books", StoreSettings()).spending()["main"].dollars * 1e6
    assert 20 < tokens < 300


def test_the_server_keeps_to_our_schema(config):
    schema = record(winner=one_of("A", "B"))
    opinion = ask(config(), schema, lambda r: Opinion([], [verdict_in(r, "winner")["winner"]]))
    assert opinion.notes[0] in ("A", "B")


def test_qag_gives_a_verdict_through_the_command(config, score, tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("output,context\nThe shop opens at nine.,The shop opens at nine.\n")
    (line,) = score(rows, **config())
    assert line["scores"]["claims"]["outcome"] in ("pass", "fail"), line["scores"]["claims"]


def test_geval_is_weighted_by_real_token_probabilities(config):
    geval = {"kind": "geval", "criterion": "It is polite.", "steps": ["Read it."], "samples": 1}
    with court_of(config(geval | {"show": ["answer"]})) as court:
        found = court.score("claims", exhibit("Thank you!"))
    assert found.judged, found
    assert (found.value * 4) % 1


def test_a_wrong_key_and_a_cut_reply_are_errors(config, monkeypatch):
    with court_of(config(max_tokens=3)) as court:
        assert "cut short" in court.score("claims", exhibit()).reason
    monkeypatch.setenv("JUDGE_KEY", "another")
    with court_of(config()) as court:
        assert "401" in court.score("claims", exhibit()).reason
