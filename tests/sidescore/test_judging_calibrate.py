"""`sidescore calibrate`."""

import json

import pytest

from sampler.errors import UserError
from tests.harness.mock_judge import by_numbers, claims, mock_judge
from tests.harness.traffic import DOCUMENT, FAITHFUL, UNFAITHFUL


@pytest.fixture
def judge():
    with mock_judge() as running:
        yield running


@pytest.fixture
def calibrate(run, tmp_path):
    def invoke(scorer, rows, *flags, **config):
        file = tmp_path / "labels.jsonl"
        file.write_text("\n".join(map(json.dumps, rows)))
        return run(
            "calibrate", scorer, file, "--data-dir", tmp_path / "no", *flags, **config
        ).stdout

    return invoke


def row(number, answer, label, **more):
    return {
        "input": f"Can I return item SKU-10{number}?",
        "output": answer,
        "context": [DOCUMENT],
        "label": label,
    } | more


ROWS = [row(n, FAITHFUL, "pass") for n in range(6)] + [row(n, UNFAITHFUL, 0) for n in range(4)]


def test_a_local_scorer_against_two_people(calibrate):
    mine = [each | {"labeller": "a"} for each in (*ROWS, row(7, FAITHFUL, "fail"))]
    theirs = [each | {"labeller": "b"} for each in (ROWS[0] | {"label": False}, *ROWS[1:])]
    told = calibrate("faithfulness", [*mine, *theirs, row(8, FAITHFUL, 1, context="")])
    for words in (
        "kappa 0.80 (",
        "agreeing on 90% of 10",
        "missed: 1. False alarms: 0",
        "Left out 1: the labellers are evenly split",
        "Left out 1: no context recorded",
        "Between a and b: kappa 0.80",
        "line 11: labelled fail, scored pass",
    ):
        assert words in told


def test_repeated_rows_with_no_labeller_vote(calibrate):
    votes = [row(0, FAITHFUL, label) for label in ("pass", "pass", "fail")]
    told = calibrate("faithfulness", [*votes, row(1, UNFAITHFUL, "fail")])
    assert "agreeing on 100% of 2" in told
    assert "Between" not in told


def test_a_better_threshold_is_suggested(judge, calibrate):
    judge.answer = lambda asked: claims("yes", by_numbers(asked)["claims"][0]["verdict"])
    told = calibrate("claims", ROWS, "--probes", 0, **judge.config({"threshold": 0.3}))
    assert "Suggested threshold: 0.75, for kappa 1.00" in told
    assert len(judge.asked) == 10


def test_the_probes_find_a_judge_that_likes_length_and_first_places(judge, calibrate):
    def biased(asked):
        if "<answer_a>" in asked.data:
            return {"winner": "A"}
        is_long, is_first = len(asked.part("answer")) > 60, asked.part("document") == DOCUMENT
        return claims("yes" if is_long else "no", "yes" if is_first else "no")

    judge.answer = biased
    rows = [each | {"context": [DOCUMENT, "Socks are final sale."]} for each in ROWS]
    found = json.loads(calibrate("claims", rows, "--json", **judge.config()))
    assert (found["length"]["mean"], found["length"]["now_pass"]) == (0.5, 10)
    assert found["document_order"]["mean"] == -0.5
    assert (found["position"]["flipped"], found["position"]["first"]["rate"]) == (10, 1)
    assert calibrate("claims", rows, **judge.config()).count("which is a bias") == 3


def test_a_fair_pairwise_judge_shows_no_bias_and_its_tie_rate(judge, calibrate):
    def fair(asked):
        a, b = ("30" in asked.part(tag) for tag in ("answer_a", "answer_b"))
        return {"winner": "tie" if a == b else "A" if a else "B"}

    judge.answer = fair
    rows = [each | {"baseline": "It is 30 days."} for each in ROWS]
    told = calibrate("claims", rows, **judge.config({"kind": "pairwise"}))
    assert "kappa 1.00" in told
    assert "Ties: 60%" in told
    assert "bias" not in told


def test_a_reference_is_redacted_before_the_judge_sees_it(judge, calibrate):
    judge.answer = {"agreement": 10}
    rows = [row(0, FAITHFUL, 1, reference="Write to jo@example.com.")]
    calibrate("claims", rows, "--probes", 0, **judge.config({"kind": "reference"}))
    assert judge.asked[0].part("reference").startswith("Write to [EMAIL_")


def test_stored_labels_calibrate_a_judge_within_the_folders_budget(judge, run, tmp_path):
    rows = [
        row(n, answer, 1, trace_id=f"{n:032x}") for n, answer in enumerate([FAITHFUL, UNFAITHFUL])
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    folder, config = ("--data-dir", tmp_path / "data"), judge.config()
    run("ingest", tmp_path / "rows.jsonl", *folder, **config)
    for each, verdict in zip(rows, ("pass", "fail"), strict=True):
        run("label", each["trace_id"], "faithfulness", verdict, *folder)
    for _ in range(2):
        run("calibrate", "claims", "--labels-of", "faithfulness", "--probes", 0, *folder, **config)
    told = run("status", *folder).stdout
    assert "2 of 1,000 calls" in told
    assert "claims against people" in told
    with pytest.raises(UserError, match="no label yet"):
        run("calibrate", "tone", *folder)


def test_without_text_only_scores_of_the_present_settings_count(run, tmp_path):
    trace_id, file = "1" * 32, tmp_path / "rows.jsonl"
    file.write_text(json.dumps(row(0, FAITHFUL, 1, trace_id=trace_id)))
    folder, store = ("--data-dir", tmp_path / "data"), {"keep_text": False}
    run("ingest", file, *folder, store=store)
    run("label", trace_id, "faithfulness", "pass", *folder, store=store)
    assert "100% of 1" in run("calibrate", "faithfulness", *folder, store=store).stdout
    changed = {"faithfulness": {"threshold": 0.99}}
    with pytest.raises(UserError, match="nothing to compare"):
        run("calibrate", "faithfulness", *folder, store=store, scorers=changed)


@pytest.mark.parametrize(
    ("scorer", "rows", "complaint"),
    [
        ("faithful", ROWS, "not one of the scorers"),
        ("tone", [{"output": "Hi"}], "no 'label' field"),
        ("tone", [row(0, "Hi", "so-so")], "line 1: label should be"),
        ("faithfulness", [row(0, "Hi", 1, context="")], "nothing to compare"),
    ],
)
def test_mistakes_are_named(calibrate, scorer, rows, complaint):
    with pytest.raises(UserError, match=complaint):
        calibrate(scorer, rows)
