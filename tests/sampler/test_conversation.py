"""The question, the context and the answer, out of the spans that hold them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sampler.assembly.pasted import split_instructions, split_question
from sampler.conventions.documents import read_documents
from sampler.conventions.messages import read_messages, tool_result
from tests.harness.traffic import (
    DOCUMENT,
    FAITHFUL,
    QUESTION,
    chat,
    new_id,
    rag_trace,
    request,
    retrieval,
    span,
)

OTHER = "Refunds take 5 business days."
ORDERS = "You are a support assistant. Answer briefly."


@pytest.fixture
def read(score):
    """The line for a trace of these spans' attributes, one after another under a root."""

    def line(*steps, root=None, **config):
        trace_id = new_id()
        top = span(trace_id, root, at=(0, len(steps)))
        spans = [span(trace_id, s, parent=top, at=(n, n + 1)) for n, s in enumerate(steps)]
        (only,) = score(request([*spans, top]), **config)
        return only

    return line


@pytest.mark.parametrize(
    "template",
    [
        "{orders}\n\nContext:\n{a}\n\n{b}",
        "{orders}\n\n## Relevant documents\n{a}\n\n{b}\n\n## Rules\nNever guess.",
        "{orders}\n**Knowledge base:** {a}\n---\n{b}\n\nAlways cite your source.",
        "{orders} Context: {a}\n\n{b}",
        "Use the following pieces of context to answer the question.\n\n{a}\n\n{b}",
        "Quote the <context> tags.\n<context>\n<doc id='1'>{a}</doc><doc>{b}</doc>\n</context>",
        "Context information is below.\n-----\n{a}\n\n{b}\n-----\nGiven the context, answer.",
    ],
)
def test_documents_pasted_in_a_system_prompt_are_context(read, template):
    line = read(chat(system=template.format(orders=ORDERS, a=DOCUMENT, b=OTHER)))
    assert line["context"] == [DOCUMENT, OTHER]
    assert DOCUMENT not in line["instructions"]


def test_documents_pasted_in_the_question_leave_the_question_alone(read):
    line = read(chat(f"Sources:\n[1] {DOCUMENT}\n[2] {OTHER}\n\nQuestion: {QUESTION}\nAnswer:"))
    assert (line["input"], line["context"]) == (QUESTION, [f"[1] {DOCUMENT}", f"[2] {OTHER}"])


@pytest.mark.parametrize(
    "system",
    [
        ORDERS,
        f"{ORDERS}\n\nOur customers are often in a hurry.\n\nNever promise a refund.",
        "# Context\nYou are helping customers of a shoe shop.\n\n# Rules\n1. Be kind.",
        "Answer from the context that the user gives.\nIf the context is missing, say so.",
        "<context>You work for a shoe shop.</context>",
        "[1] Greet the customer by name.\n[2] Ask for the order number.",
    ],
)
def test_instructions_are_not_context(read, system):
    line = read(chat(system=system))
    assert line["context"] == []
    assert line["scores"]["faithfulness"]["outcome"] == "skipped"


@pytest.mark.parametrize(
    "question",
    [
        "Hello,\nReference: AB-2291\nWhere is my order?",
        "A letter, please.\nContext: I am moving house next week.\nWhat do I tell my landlord?",
        "Why does <article>Hello world, from my new site</article> not show?",
    ],
)
def test_an_ordinary_question_holds_no_documents(read, question):
    line = read(chat(question))
    assert (line["input"], line["context"]) == (question, [])


def test_an_unlabelled_question_after_documents_is_not_one_of_them(read):
    line = read(chat(f"Context:\n{DOCUMENT}\n\n{QUESTION}"))
    assert (line["input"], line["context"]) == (QUESTION, [DOCUMENT])


def test_documents_both_retrieved_and_pasted_count_once(read):
    line = read(retrieval(DOCUMENT), chat(system=f"Context:\n[1] {DOCUMENT}\n\n{OTHER}"))
    assert line["context"] == [DOCUMENT, OTHER]


def test_retrieval_that_found_nothing_differs_from_none_recorded(read):
    ids_only = retrieval() | {"gen_ai.retrieval.documents": '[{"id": "kb-1", "score": 0.9}]'}
    no_attributes = {"openinference.span.kind": "RETRIEVER", "input.value": QUESTION}
    lines = [read(step, chat()) for step in (retrieval(), no_attributes, ids_only)]
    outcomes = [line["scores"]["faithfulness"]["outcome"] for line in lines]
    assert outcomes == ["fail", "fail", "skipped"]


def test_the_answer_is_what_the_app_returned_not_a_guardrails_verdict(read):
    root = {"openinference.span.kind": "CHAIN", "output.value": FAITHFUL}
    line = read(chat(), chat("Is this safe?", "SAFE", model="guard", tokens=(130, 1)), root=root)
    assert (line["input"], line["output"], line["model"]) == (QUESTION, FAITHFUL, "gpt-4o-mini")
    assert line["llm_calls"] == 2


@pytest.mark.parametrize(
    "answer", ['{"content": "Yes", "score": 2}', '{"items": [1, 2', "[1] says so"]
)
def test_an_answer_that_looks_like_json_stays_as_it_is(read, answer):
    line = read({"openinference.span.kind": "LLM", "input.value": QUESTION, "output.value": answer})
    assert (line["output"], line["truncated"]) == (answer, [])


@pytest.mark.parametrize(
    "answer", ['{"role": "engineer", "level": 3}', '{"type": "text", "n": 1}', '{"content": "Hi"}']
)
def test_an_answer_with_a_messages_keys_is_no_message(read, answer):
    vercel = {"ai.operationId": "ai.generateObject.doGenerate", "ai.response.object": answer}
    langfuse = {"langfuse.observation.type": "generation", "langfuse.observation.output": answer}
    assert read(vercel)["output"] == read(langfuse)["output"] == answer


def test_the_route_is_the_apps_and_the_version_is_the_calling_services(score):
    root = span(new_id(), {"http.route": "/chat"})
    sdk = chat() | {"http.route": "/v1/messages"}
    calls = [span(root.trace_id, sdk, parent=root), span(new_id(), sdk, kind="SPAN_KIND_CLIENT")]
    gateway, app = ({"service.version": version} for version in ("gateway-1", "app-2"))
    rooted, alone = score(request([root], resource=gateway), request(calls, resource=app))
    assert (rooted["slices"]["route"], rooted["slices"]["version"]) == ("/chat", "app-2")
    assert "route" not in alone["slices"]


def test_an_agents_steps_are_all_kept_though_each_prompt_is_not(read):
    prompt, steps = [{"role": "user", "content": QUESTION}], []
    for number in range(4):
        call = {"id": f"c{number}", "function": {"name": f"tool_{number}", "arguments": "{}"}}
        reply = {"role": "assistant", "tool_calls": [call]}
        said = {"gen_ai.input.messages": prompt, "gen_ai.output.messages": [reply]}
        steps.append(chat() | {key: json.dumps(value) for key, value in said.items()})
        prompt += [reply, {"role": "tool", "tool_call_id": call["id"], "content": f"r{number}"}]
    line = read(*steps)
    assert line["tool_calls"] == [f"tool_{number}" for number in range(4)]
    assert (line["context"], line["output"]) == (["r0", "r1", "r2"], None)


def test_an_answer_lost_to_the_limit_on_attributes_says_so(score):
    (line,) = score(request([span(new_id(), chat(answer=None), dropped_attributes_count=9)]))
    assert "limits on attributes" in line["scores"]["format"]["reason"]


def test_an_empty_answer_fails_but_one_that_was_not_recorded_is_skipped(read):
    assert read(chat(answer=""))["scores"]["format"]["outcome"] == "fail"
    assert read(chat(answer=None))["scores"]["format"]["outcome"] == "skipped"


@pytest.mark.parametrize(("field", "role"), [("input", "user"), ("output", "assistant")])
def test_an_attribute_cut_at_a_length_limit_is_redacted_and_fails_nothing(read, field, role):
    contact = "Write to jo@example.com."
    cut = json.dumps([{"role": role, "content": f"{contact} {FAITHFUL}"}]).partition("0 days")[0]
    line = read(retrieval(DOCUMENT, contact), chat() | {f"gen_ai.{field}.messages": cut})
    assert field in line["truncated"]
    assert line[field].startswith("Write to [EMAIL_")
    assert "fail" not in {line["scores"][name]["outcome"] for name in ("format", "faithfulness")}


def test_a_failed_tool_gives_an_error_and_no_context(score):
    *steps, root = rag_trace()
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "lookup"}
    failed = span(root.trace_id, tool, parent=root, error="No order for jo@example.com")
    (line,) = score(request([failed, *steps, root]))
    assert line["context"] == [DOCUMENT]
    assert line["tools"][0]["error"].startswith("No order for [EMAIL_")
    assert line["error"] is False


def test_the_config_maps_an_apps_own_attributes(read):
    attributes = {
        "app.request": json.dumps({"text": QUESTION, "customer": "c-1"}),
        "app.answer": FAITHFUL,
        "app.docs": json.dumps([DOCUMENT]),
        "app.model": "gpt-4o",
    }
    mapping = {"input": "app.request#text", "output": "app.answer", "context": "app.docs"}
    mapping |= {"model": "app.model", "user_id": "app.request#customer"}
    line = read(attributes, attributes=mapping)
    assert (line["input"], line["output"], line["context"]) == (QUESTION, FAITHFUL, [DOCUMENT])
    assert line["slices"]["model"] == "gpt-4o"
    assert line["user_id"].startswith("[USER_")


def test_slices_come_from_spans_resources_and_text(read):
    old = json.dumps([{"content": DOCUMENT, "metadata": {"updated_at": "2020-01-01"}}])
    slices = {"tenant": "metadata#tenant", "length": "@length", "age": "@document_age"}
    line = read(
        retrieval() | {"gen_ai.retrieval.documents": old},
        chat(),
        root={"http.route": "/chat", "metadata": '{"tenant": 7}', "service.version": "2"},
        slices=slices | {"version": None},
    )
    assert line["slices"] == {
        "service": "shop",
        "route": "/chat",
        "model": "gpt-4o-mini",
        "tenant": "7",
        "language": "en",
        "length": "short",
        "age": "over a year",
    }


def test_a_failed_call_is_in_the_same_model_slice_as_one_that_answered(read):
    names = ["gpt-4o-mini", "gpt-4o-mini-2024-07-18"]
    lines = [read({"openinference.span.kind": "LLM", "llm.model_name": name}) for name in names]
    assert [line["slices"]["model"] for line in lines] == ["gpt-4o-mini"] * 2
    assert [line["model"] for line in lines] == names


def test_a_gemini_exchange_is_read():
    asked = {"function_call": {"name": "lookup", "args": {"id": 1}}}
    answered = {"function_response": {"name": "lookup", "response": {"result": "Shipped."}}}
    contents = [
        {"role": "user", "parts": [{"text": QUESTION}]},
        {"role": "model", "parts": [{"text": "Hmm.", "thought": True}, asked]},
        {"role": "user", "parts": [answered]},
    ]
    user, model, tool = read_messages({"contents": contents}, "user")
    assert (user.text, model.text, model.tool_calls[0].name) == (QUESTION, "", "lookup")
    assert (tool.role, tool.tool_calls[0].result) == ("tool", "Shipped.")


_KEYS = "role content parts type text message messages choices tool_calls function name output data"
_WORDS = st.sampled_from([*_KEYS.split(), "user", "tool", "assistant", "tool_call", "kwargs", "[{"])
_ANY_JSON = st.recursive(
    st.none() | st.integers() | st.booleans() | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=4),
)


@given(_ANY_JSON)
def test_any_json_is_read_into_text_or_nothing(value):
    for message in read_messages(value, "user") or []:
        assert isinstance(message.text, str)
        assert all(isinstance(call.name, str) for call in message.tool_calls)
    assert all(isinstance(document.text, str) for document in read_documents(value) or [])
    assert isinstance(tool_result(value), str | None)


_PIECES = ["Context:", "\n", "\n\n", "<doc>", "</doc>", "[1] ", "Question: ", "Be kind.", DOCUMENT]


@given(st.lists(st.sampled_from(_PIECES)).map("".join), st.booleans())
def test_splitting_a_prompt_loses_and_invents_no_fact(text, retrieved):
    rest, documents = split_instructions(text, retrieved=retrieved)
    assert "\n".join([rest, *documents]).count(DOCUMENT) == text.count(DOCUMENT)
    question, documents = split_question(f"{text}\n{QUESTION}", retrieved=retrieved)
    assert question.endswith(QUESTION)
    assert all(document in text for document in documents)
