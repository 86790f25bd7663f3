"""The user's format rules, and the agent scorer. Both have checks that run before redaction."""

import json

import pytest

from sampler.errors import UserError
from sampler.interaction import Document, Gap, Interaction, Message, ToolCall

SCHEMA = {
    "type": "object",
    "properties": {"email": {"type": "string", "format": "email"}},
    "required": ["email"],
    "additionalProperties": False,
}


@pytest.fixture
def judge(configured, exchange, tmp_path):
    (tmp_path / "schema.json").write_text(json.dumps(SCHEMA))

    def run(rules, answer, *texts, **fields):
        panel = configured(format=rules)
        check = panel.raw_checks.get("format")
        fault = check and check(Message("assistant", answer), {})
        faults = {"format": fault} if fault else {}
        return panel.score(exchange(answer, *texts, faults=faults, **fields))["format"]

    return run


@pytest.mark.parametrize(
    ("rules", "good", "bad"),
    [
        ({"json_schema": "schema.json"}, '{"email": "a@example.com"}', '{"email": "a"}'),
        ({"json_schema": "schema.json"}, '```json\n{"email": "a@example.com"}\n```', "Sure!"),
        ({"must_match": r"\d{3}-\d{4}"}, "Call 415-555-0134.", "Call us."),
        ({"must_not_match": "(?i)as an ai"}, "Yes.", "As an AI, yes."),
        ({"required": "help@example.com"}, "Write to HELP@example.com.", "Write to us."),
        ({"forbidden": ["Acme", "C++"]}, "The acmeist poets.", "Try ACME instead."),
        ({"min_words": 2, "max_words": 3}, "Two words.", "This has four words."),
        ({"max_characters": 5}, "Hello", "Hello!"),
        ({"language": "de"}, "Ihre Bestellung wurde versandt.", "Your order has been sent to you."),
        ({"language": "input"}, "Your order has been sent to you.", "Su pedido llegará mañana."),
        ({"ignore": "template"}, "Hi {{name}}.", ""),
    ],
)
def test_a_rule(judge, rules, good, bad):
    assert [judge(rules, answer).outcome for answer in (good, bad)] == ["pass", "fail"]


def test_citations_and_quotations_must_be_in_the_context(judge):
    rules = {"citation": r"\[([\w-]+)\]", "verbatim_quotes": True}
    documents = [Document("Refunds take five days, at most. Sale items are final.", "kb-7")]

    def outcome(answer):
        return judge(rules, answer, documents=documents).outcome

    assert outcome('It says "refunds take five days at most" [kb-7] [1].') == "pass"
    assert outcome('It says "refunds take six days at most".') == "fail"
    assert outcome("Refunds are quick [kb-8].") == outcome("Refunds are quick [2].") == "fail"


def test_a_schema_verdict_quotes_nothing_of_the_answer(judge):
    answer = '{"email": "a@example.com", "ana.ruiz@example.com": 1}'
    score = judge({"json_schema": "schema.json"}, answer)
    assert score.reason == "the answer is against the schema at /additionalProperties"


def test_the_apps_limit_fails_and_the_traces_limit_does_not(judge):
    assert judge({}, "It ships today.", finish_reason="length").hard
    assert (
        judge({"json_schema": "schema.json"}, '{"email": "a', cut=("output",)).outcome == "skipped"
    )


@pytest.mark.parametrize("schema", ["{", '{"type": 5}', '{"$ref": "other.json"}'])
def test_a_bad_schema_is_one_clear_line(configured, tmp_path, schema):
    (tmp_path / "bad.json").write_text(schema)
    with pytest.raises(UserError, match=r"^\S*bad.json is not a usable JSON Schema: .*$"):
        configured(format={"json_schema": "bad.json"})


def look(arguments="{}", result="open", error=None):
    return ToolCall("look", arguments, None if error else result, error)


@pytest.mark.parametrize(
    ("calls", "outcome", "value"),
    [
        ([], "skipped", None),
        ([look(), look('{"id": 2}')], "pass", 1),
        ([look(error="timeout")], "fail", 0),
        ([look(error="timeout"), look()], "pass", 0.5),
        ([look(), ToolCall("other"), look(), look()], "fail", 0.5),
        ([look(result=f"{n}%") for n in range(4)], "pass", 1),
        ([look(arguments=None)] * 3, "pass", 1),
        ([look(str(n)) for n in range(6)], "fail", 1),
    ],
)
def test_tool_calls(configured, exchange, calls, outcome, value):
    score = configured(agent={"max_steps": 5}).score(exchange("Done.", tools=calls))["agent"]
    assert (score.outcome, score.value) == (outcome, value)


def test_a_loop_that_never_answers_is_judged(panel):
    interaction = Interaction("t", 0, gap=Gap.NO_ANSWER, tools=[look()] * 9)
    assert panel.score(interaction)["agent"].hard


@pytest.mark.parametrize(
    ("arguments", "schema", "fault"),
    [
        ('{"email": "a@example.com"}', SCHEMA, None),
        ("", SCHEMA, "the arguments to look are against the schema at /required (email)"),
        ('{"email": ', SCHEMA, "the arguments to look are not valid JSON"),
        ("{}", {"type": "nonsense"}, None),
    ],
)
def test_arguments_against_the_tools_schema(panel, exchange, arguments, schema, fault):
    reply = Message("assistant", tool_calls=(look(arguments),))
    assert panel.raw_checks["agent"](reply, {"look": schema}) == fault
    faults = {"agent": fault} if fault else {}
    assert panel.score(exchange("Done.", tools=[look()], faults=faults))["agent"].reason == fault
