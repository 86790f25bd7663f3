"""Every library's real output is read as what really happened."""

import json
import re

import pytest
from click.testing import CliRunner

from sampler.redaction import PLACEHOLDER
from sidescore.cli import cli
from tests.harness.captures import capture, folder

_TRUTHS = {
    f"{path.parent.relative_to(folder())}-{number}": truth
    for path in sorted(folder().glob("*/*/expected.json"))
    for number, truth in enumerate(json.loads(path.read_bytes()))
    if not truth.get("may_be_merged")
}
_EXACT = ["tool_calls", "input_tokens", "output_tokens", "llm_calls", "error", "finish_reason"]


def _read(files):
    printed = CliRunner().invoke(cli, ["score", *map(str, files)], catch_exceptions=False).stdout
    return [json.loads(line) for line in printed.splitlines()]


@pytest.fixture(scope="module")
def lines():
    return _read(capture("*/*"))


def _masked(text, planted):
    for value in sorted(planted, key=len, reverse=True):
        text = text.replace(value, "*")
    return re.sub(r"\*( \*)+", "*", PLACEHOLDER.sub("*", text)).strip()


@pytest.mark.parametrize("name", _TRUTHS)
def test_an_interaction_is_read_correctly(lines, name):
    truth = _TRUTHS[name]
    (line,) = [line for line in lines if line["trace_id"] == truth["trace_id"]]
    known = [key for key in _EXACT if truth[key] is not None]
    assert {key: line[key] for key in known} == {key: truth[key] for key in known}
    if truth["cached_input_tokens"] is not None:
        assert (line["cached_input_tokens"] or 0) == truth["cached_input_tokens"]
    if truth["model"]:
        assert line["slices"]["model"].rpartition("/")[2] in truth["model"]
    if truth["session_id"]:
        assert re.fullmatch(r"\[SESSION_[0-9a-f]{16}\]", line["session_id"])
    for key in ("input", "output"):
        if truth[key] is not None:
            wanted = truth[key].rpartition("Question: ")[2]
            assert _masked(line[key], []) == _masked(wanted, truth["pii"])
    if truth["context"] is not None:
        context = [re.sub(r"(?m)^(\[\d\]|-) ", "", _masked(text, [])) for text in line["context"]]
        wanted = [_masked(text, truth["pii"]) for text in truth["context"]]
        assert " ".join(context).split() == " ".join(wanted).split()
    assert not [value for value in truth["pii"] if value in json.dumps(line, ensure_ascii=False)]


def test_no_other_trace_becomes_an_interaction(lines):
    """That includes the Anthropic SDK's second report of a call, in a trace of its own."""
    assert {line["trace_id"] for line in lines} == {truth["trace_id"] for truth in _TRUTHS.values()}


def test_neither_order_nor_repeats_change_the_reading(lines):
    def facts(line):
        return _masked(
            json.dumps({key: line[key] for key in line.keys() - {"scores"}}, sort_keys=True), []
        )

    again = _read(capture("*/*")[::-1] * 2)
    assert sorted(map(facts, again)) == sorted(map(facts, lines))


@pytest.mark.parametrize("library", sorted(p.parent.name for p in folder().glob("*/multi_turn")))
def test_earlier_turns_are_kept(score, library):
    *_, last = sorted(score(*capture(f"{library}/multi_turn")), key=lambda line: line["time"])
    assert [message["role"] for message in last["history"]] == ["user", "assistant"] * 2
    assert last["history"][2]["text"] == "For hiking, size M."


def test_a_tools_arguments_are_kept(lines):
    tools = [tool for line in lines for tool in line["tools"] if tool.get("result")]
    assert len(tools) > 35
    assert {json.loads(tool["arguments"])["order_id"] for tool in tools} == {"LK-20931"}


@pytest.mark.parametrize(
    "library",
    ["google-adk", "langsmith", "otel-openai-v2-logs", "otel-openai-v2-span"],
)
def test_a_stream_with_no_first_chunk_time_has_none(score, library):
    assert score(*capture(f"{library}/stream"))[0]["first_chunk_seconds"] is None


@pytest.mark.parametrize(
    "scenario",
    [
        "langfuse-langchain/stream",
        "litellm-v2/stream",
        "mlflow/stream",
        "openinference-openai/stream",
        "openllmetry-openai/stream",
        "otel-genai-openai-event/stream",
        "pydantic-ai/stream",
        "strands/chat",
        "vercel-ai-legacy/stream",
        "vercel-ai/agent_tool_stream",
    ],
)
def test_time_to_first_chunk_is_in_seconds(score, scenario):
    (line,) = score(*capture(scenario))
    assert 0.005 < line["first_chunk_seconds"] <= line["scores"]["latency"]["value"]


def test_reasoning_that_the_adk_counts_twice_is_counted_once(score):
    assert score(*capture("google-adk/cached_reasoning"))[0]["output_tokens"] == 347
