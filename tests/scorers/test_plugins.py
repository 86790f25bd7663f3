"""Users' Python functions and ONNX models."""

import json
import sys
import threading

import numpy as np
import onnx
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from sampler.errors import UserError


@pytest.fixture
def plugged(configured, tmp_path):
    def make(body, **entry):
        header = "from sidescore import Score\n\ndef score(interaction, **options):\n"
        (tmp_path / "scorers.py").write_text(f"{header}    {body}\n")
        return configured(mine={"kind": "python", "file": "scorers.py", **entry})

    return make


@pytest.mark.parametrize(
    ("body", "outcome", "value"),
    [
        ("return interaction.output == 'Hi.'", "pass", 1),
        ("return options['level']", "fail", 0.25),
        ("return Score('fail', reason='too short', hard=True)", "fail", 0),
        ("return None", "skipped", None),
        ("return float('nan')", "error", None),
        ("return Score('pass', 7)", "error", None),
        ("return Score('great', 1)", "error", None),
        ("return 'yes'", "error", None),
        ("raise ValueError(interaction.output)", "error", None),
        ("raise SystemExit", "error", None),
        ("interaction.output = ''; return 1", "pass", 1),
    ],
)
def test_whatever_it_does_stops_nothing(plugged, exchange, body, outcome, value):
    interaction = exchange("Hi.")
    scores = plugged(body, options={"level": 0.25}).score(interaction)
    assert (scores["mine"].outcome, scores["mine"].value) == (outcome, value)
    assert "Hi." not in (scores["mine"].reason or "")
    assert (scores["errors"].outcome, interaction.output) == ("pass", "Hi.")


def test_one_that_hangs_is_left_alone_and_later_tried_again(plugged, exchange, monkeypatch):
    release, clock = threading.Event(), [0.0]
    monkeypatch.setattr(threading, "release", release, raising=False)
    monkeypatch.setattr("scorers.plugin.monotonic", lambda: clock[0])
    panel = plugged("import threading; return threading.release.wait()", timeout_seconds=0.2)
    reasons = [panel.score(exchange("Hi."))["mine"].reason for _ in range(3)]
    assert reasons == ["the scorer timed out", *["the scorer is paused after a timeout"] * 2]
    release.set()
    clock[0] += 60
    assert panel.score(exchange("Hi."))["mine"].outcome == "pass"


def test_its_code_is_in_its_version(plugged):
    assert plugged("return 1").versions["mine"] != plugged("return 0.9").versions["mine"]


@pytest.mark.parametrize(
    ("body", "entry", "says"),
    [
        ("return (", {}, "SyntaxError"),
        ("return 1", {"function": "other"}, "no attribute 'other'"),
        ("return 1\ndef score(): ...", {}, "too many positional arguments"),
        ("return 1", {"file": None, "entry_point": "absent"}, "no entry point absent"),
    ],
)
def test_one_that_cannot_be_loaded_is_one_clear_line(plugged, body, entry, says):
    with pytest.raises(UserError, match=f"^scorers.mine: .*{says}.*$"):
        plugged(body, **entry)


def test_an_entry_point(configured, exchange, tmp_path, monkeypatch):
    (tmp_path / "house_style.py").write_text("def brief(interaction):\n    return 0.75\n")
    (info := tmp_path / "house_style-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: house-style\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[sidescore.scorers]\nbrief = house_style:brief\n")
    monkeypatch.syspath_prepend(tmp_path)
    panel = configured(mine={"kind": "python", "entry_point": "brief"})
    assert panel.score(exchange("Hi."))["mine"].value == 0.75


@pytest.fixture
def model(tmp_path):
    """A real ONNX model, which gives its second label to any text with the word "never"."""
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "never": 1}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {0: "entailment", 1: "other"}}))
    graph = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 17]>
        tiny (int64[1, N] input_ids) => (float[1, 2] logits) {
            rows = Gather(table, input_ids)
            logits = ReduceMax<axes = [1], keepdims = 0>(rows)
        }""")
    table = np.array([[3, 0], [0, 9]], np.float32)
    graph.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    onnx.save(graph, tmp_path / "model.onnx")
    return {"folder": "."}


def test_onnx_models(configured, exchange, model):
    panel = configured(
        nli={"kind": "nli", **model}, harsh={"kind": "classifier", "bad_labels": "OTHER", **model}
    )
    answers = "We open on Monday.", "We never open.", "Abrimos los lunes por la mañana."
    scores = [panel.score(exchange(answer, ["The shop opens every Monday."])) for answer in answers]
    for name in ("nli", "harsh"):
        assert [each[name].outcome for each in scores] == ["pass", "fail", "skipped"]
    assert scores[1]["nli"].findings[0].evidence == "The shop opens every Monday."


def test_an_unknown_label_or_a_missing_extra_is_explained(configured, model, monkeypatch):
    with pytest.raises(UserError, match="its labels are entailment, other"):
        configured(mine={"kind": "classifier", "bad_labels": "toxic", **model})
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(UserError, match=r"pip install '\.\[onnx\]'"):
        configured(mine={"kind": "nli", **model})
