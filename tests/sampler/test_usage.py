"""Each call, and each token, counts once."""

import json

import pytest

from tests.harness.traffic import chat, json_request, json_span, new_id, request, span


def _usage(score, **attributes):
    named = {f"gen_ai.usage.{name.replace('__', '.')}": n for name, n in attributes.items()}
    (line,) = score(request([span(new_id(), chat(tokens=(None, None)) | named)]))
    return line["input_tokens"], line["cached_input_tokens"], line["output_tokens"]


@pytest.mark.parametrize("count", [{"intValue": "25"}, {"intValue": 25}, {"stringValue": "25"}])
def test_an_integer_may_come_as_a_string(score, count):
    attributes = chat() | {"gen_ai.usage.input_tokens": count}
    times = {"startTimeUnixNano": "1798891200000000001", "endTimeUnixNano": 1798891200000000004}
    (line,) = score(json_request([json_span(new_id().hex(), attributes, **times)]))
    assert line["input_tokens"] == 25
    assert line["scores"]["latency"]["value"] == 3e-9


@pytest.mark.parametrize("count", [-5, float("nan"), float("inf"), "many", 10**18])
def test_an_impossible_count_is_unknown(score, count):
    assert _usage(score, input_tokens=count, output_tokens=7) == (None, None, 7)


def test_an_agents_total_is_not_added_to_its_calls_across_requests(score):
    trace_id = new_id()
    agent = span(trace_id, chat(tokens=(30, 3)) | {"gen_ai.operation.name": "invoke_agent"})
    middle = span(trace_id, parent=agent)
    calls = [span(trace_id, chat(tokens=(n * 10, n)), parent=middle) for n in (1, 2)]
    (line,) = score(request(calls[:1]), request([agent]), request([middle, calls[1]]))
    assert (line["llm_calls"], line["input_tokens"], line["output_tokens"]) == (2, 30, 3)


@pytest.mark.parametrize("inner_calls", [1, 2])
def test_a_model_span_around_others_is_no_call_of_its_own(score, inner_calls):
    trace_id = new_id()
    outer = span(trace_id, chat(tokens=(10 * inner_calls, inner_calls)), at=(0, 3))
    middle = span(trace_id, parent=outer, at=(0, 3))
    bare = chat(None, None, tokens=(10, 1))
    inner = [span(trace_id, bare, parent=middle, at=(n, n + 1)) for n in range(inner_calls)]
    (line,) = score(request([*inner, middle, outer]))
    assert (line["llm_calls"], line["input_tokens"]) == (inner_calls, 10 * inner_calls)
    assert line["output"]


def test_a_call_made_by_a_tool_under_a_model_span_counts(score):
    trace_id = new_id()
    outer = span(trace_id, chat(), at=(0, 3))
    tool = span(trace_id, {"gen_ai.operation.name": "execute_tool"}, parent=outer, at=(1, 2))
    inner = span(trace_id, chat(answer="Inner."), parent=tool, at=(1, 2))
    (line,) = score(request([inner, tool, outer]))
    assert (line["llm_calls"], line["input_tokens"]) == (2, 200)


def test_parallel_calls_are_not_taken_for_one(score):
    trace_id = new_id()
    root = span(trace_id, at=(0, 3))
    calls = [span(trace_id, chat(), parent=root, at=at) for at in [(0, 3), (1, 2)]]
    assert score(request([*calls, root]))[0]["llm_calls"] == 2


def test_cached_tokens_within_the_input_are_not_added(score):
    cache = {"cache_read__input_tokens": 128955, "cache_write__input_tokens": 1253}
    assert _usage(score, input_tokens=130213, output_tokens=9, **cache) == (130213, 128955, 9)


@pytest.mark.parametrize(("given", "total"), [(5, None), (5000, 5809)])
def test_cached_tokens_left_out_of_the_input_are_added(score, given, total):
    counts = {"input_tokens": given, "cache_read__input_tokens": 800, "total_tokens": total}
    assert _usage(score, output_tokens=9, **counts) == (given + 800, 800, 9)


def test_reasoning_within_the_output_is_not_added(score):
    counts = {"output_tokens": 1970, "reasoning__output_tokens": 956, "total_tokens": 1980}
    assert _usage(score, input_tokens=10, **counts)[2] == 1970


def test_thoughts_that_gemini_lists_apart_are_added(score):
    counts = {"prompt_token_count": 324, "candidates_token_count": 1364}
    counts |= {"thoughts_token_count": 495, "total_token_count": 2183}
    attributes = {
        "langfuse.observation.type": "generation",
        "langfuse.observation.usage_details": json.dumps(counts),
    }
    (line,) = score(request([span(new_id(), attributes)]))
    assert (line["input_tokens"], line["output_tokens"]) == (324, 1364 + 495)


def test_each_call_is_priced_at_its_own_model(score):
    def cost(*models):
        trace_id = new_id()
        root = span(trace_id)
        calls = [span(trace_id, chat(model=model), parent=root) for model in models]
        return score(request([*calls, root]))[0]["scores"]["cost"]

    small, large = cost("gpt-4o-mini")["value"], cost("anthropic.claude-opus-4-6-v1:0")["value"]
    assert 0 < small < large
    both = cost("gpt-4o-mini", "anthropic.claude-opus-4-6-v1:0")
    assert both["value"] == pytest.approx(small + large)
    assert cost("our-own-model")["outcome"] == "skipped"
