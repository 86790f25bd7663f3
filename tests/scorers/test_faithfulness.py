import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sampler.interaction import Message, ToolCall

POLICY = "Unworn shoes can be returned within 30 days. Parking costs $20. Pets are not allowed."


@pytest.fixture(scope="module")
def judge(panel, exchange):
    return lambda *texts, **fields: panel.score(exchange(*texts, **fields))["faithfulness"]


def test_a_failure_names_the_sentence_and_its_evidence(judge):
    score = judge("Parking costs $20. You have 90 days to return unworn shoes.", [POLICY])
    assert score.hard
    assert '"90 days"' in score.reason
    assert [(found.sentence, found.evidence) for found in score.findings] == [
        ("You have 90 days to return unworn shoes.", "Unworn shoes can be returned within 30 days.")
    ]


def test_an_amount_that_the_context_has_for_something_else_is_hard_evidence(judge):
    assert judge("Pets are not allowed. You will also receive a $20 voucher.", [POLICY]).hard


def test_mere_lack_of_support_is_not_hard_evidence(judge):
    score = judge("Our cobblers polish leather boots by hand.", [POLICY])
    assert (score.outcome, score.hard) == ("fail", False)


def test_a_fragment_of_a_denial_is_no_copy(judge):
    assert judge("refunds are given in cash", ["No refunds are given in cash."]).outcome == "fail"


@pytest.mark.parametrize(
    ("answer", "found_nothing", "outcome", "reason"),
    [
        ("The warranty covers water damage.", False, "skipped", "no context recorded"),
        ("The warranty covers water damage.", True, "fail", "retrieval found nothing"),
        ("Sorry, I can't find that.", True, "skipped", "the answer is a refusal"),
        ("Hello! What would you like to know?", True, "skipped", "the answer makes no claim"),
    ],
)
def test_empty_context_and_refusals(judge, answer, found_nothing, outcome, reason):
    score = judge(answer, found_nothing=found_nothing)
    assert score.outcome == outcome
    assert score.reason.startswith(reason)


def test_a_refusal_does_not_excuse_a_contradiction(judge):
    assert judge("I don't know about boots. Parking costs $35.", [POLICY]).outcome == "fail"


def test_instructions_and_earlier_turns_support_a_claim(judge):
    answer = "Refunds take 7 days. Your locker number is 412."
    earlier = [Message("tool", tool_calls=(ToolCall("look", result='{"locker_number": 412}'),))]
    told = {"instructions": "Refunds take 7 days.", "history": earlier}
    assert judge(answer, [POLICY]).outcome == "fail"
    assert judge(answer, [POLICY], **told).outcome == "pass"


def test_a_figure_that_the_user_only_asked_about_is_no_support(judge):
    answer, question = "Yes, unworn shoes can be returned within 90 days.", "Do I have 90 days?"
    assert judge(answer, [POLICY], question).outcome == "fail"


def test_text_cut_on_the_way_is_not_the_apps_failure(judge):
    assert judge("Gift wrap costs $4.", [POLICY], cut=("context",)).outcome == "skipped"
    assert judge("Pets are not allowed. Parking costs $2", [POLICY], cut=("output",)).value == 1


def test_one_of_many_like_records(judge):
    shirts = [
        {"id": 7000 + n, "options": {"color": color}, "available": n > 0, "price": 40.5 + n}
        for n, color in enumerate(["black", "red", "green", "white", "blue", "grey"])
    ]
    context = [json.dumps({"name": "T-Shirt", "variants": shirts})]
    assert judge("The blue T-shirt is available for $44.50.", context).outcome == "pass"
    assert judge("The blue T-shirt is available for $64.50.", context).outcome == "fail"


def test_a_needle_in_a_megabyte(judge, panel, exchange):
    hay = " ".join(f"Shelf {n} holds crates of bolts and washers." for n in range(24_000))
    for days, outcome in ((30, "pass"), (90, "fail")):
        interaction = exchange(f"You have {days} days to return unworn shoes.", [POLICY])
        interaction.documents[0].text = f"{hay} {POLICY}"
        assert panel.score(interaction)["faithfulness"].outcome == outcome


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    cents=st.integers(100, 10**8),
    spelling=st.sampled_from(["${:,.2f}", "{:.2f} dollars", "USD {:,.2f}"]),
    factor=st.sampled_from([1, 2, 10]),
)
def test_an_amount_passes_in_any_spelling_and_no_other_does(judge, cents, spelling, factor):
    answer = f"The deposit is {spelling.format(cents * factor / 100)}."
    score = judge(answer, [json.dumps({"deposit": cents / 100})])
    assert score.outcome == ("pass" if factor == 1 else "fail")
