import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from sampler.interaction import Document, Gap, Interaction, ToolCall
from sampler.language import detect_language
from scorers.settings import ScorersSettings

OPERATIONAL = {"latency", "cost", "errors"}


def test_an_unsampled_interaction_gets_only_the_operational_scores(panel):
    scores = panel.score(Interaction("t", 0, seconds=2.5, error=True, gap=Gap.NOT_SAMPLED))
    assert scores.keys() == OPERATIONAL
    assert (scores["latency"].outcome, scores["latency"].value) == ("pass", 2.5)
    assert scores["errors"].outcome == "fail"


def test_text_scores_carry_the_weight_and_all_carry_their_version(panel, exchange):
    scores = panel.score(exchange("Hello there.", weight=10))
    assert {name: score.version for name, score in scores.items()} == panel.versions
    assert {name for name, score in scores.items() if score.weight == 1} == OPERATIONAL
    assert scores["tone"].weight == 10


def test_a_gap_is_the_reason_for_skipping(panel):
    scores = panel.score(Interaction("t", 0, gap=Gap.NO_TEXT))
    verdicts = {(s.outcome, s.reason) for name, s in scores.items() if name not in OPERATIONAL}
    assert verdicts == {("skipped", Gap.NO_TEXT)}


@pytest.mark.parametrize(
    ("seconds", "first_chunk", "outcome"),
    [
        (8, None, "pass"),
        (8.1, None, "fail"),
        (5, 2.5, "fail"),
        (5, 1, "pass"),
        (None, 1, "skipped"),
    ],
)
def test_latency_limits(configured, seconds, first_chunk, outcome):
    panel = configured(latency={"max_seconds": 8, "max_first_chunk_seconds": 2})
    slow = Interaction("t", 0, seconds=seconds, first_chunk_seconds=first_chunk, gap=Gap.NO_TEXT)
    assert panel.score(slow)["latency"].outcome == outcome


def test_when_and_enabled(configured, exchange):
    panel = configured(tone={"enabled": False}, brief={"kind": "format", "when": {"route": "/sms"}})
    chosen, other = (panel.score(exchange("Hi.", slices={"route": r})) for r in ("/sms", "/web"))
    assert chosen.keys() - other.keys() == {"brief"}
    assert "tone" not in chosen


def test_a_version_follows_settings_and_file_contents_only(configured, panel, tmp_path):
    def version(file, schema, **more):
        (tmp_path / file).write_text(schema)
        return configured(format={"json_schema": file, **more}).versions["format"]

    first = version("a.json", "{}")
    assert first == version("b.json", "{}", when={"route": "/x"})
    assert first != version("a.json", '{"type": "object"}')
    assert first != version("a.json", "{}", max_words=5)
    assert configured(format={"max_words": 5}).versions["tone"] == panel.versions["tone"]


@pytest.mark.parametrize(
    ("section", "where"),
    [
        ({"latency": {"max_second": 8}}, ("latency", "max_second")),
        ({"formatt": {"max_words": 8}}, ("formatt",)),
        ({"mine": {"kind": "pyton"}}, ("mine", "kind")),
        ({"mine": {"kind": "python", "file": "absent.py"}}, ("mine", "file")),
        ({"mine": {"kind": "format", "must_match": ["a", "("]}}, ("mine", "must_match", 1)),
        ({"cost": {"prices": {"m": {"input": 1}}}}, ("cost", "prices", "m", "output")),
    ],
)
def test_a_mistake_is_reported_at_its_key(section, where):
    with pytest.raises(ValidationError) as raised:
        ScorersSettings.model_validate(section)
    assert [error["loc"] for error in raised.value.errors()] == [where]


def test_start_up_loads_no_price_list_and_plug_in_names_load_no_scorer():
    code = """
import sys, sidescore
assert sidescore.Score and "numpy" not in sys.modules and "pydantic" not in sys.modules
from scorers.panel import Panel, ScorersSettings
Panel(ScorersSettings())
assert "genai_prices" not in sys.modules and "onnxruntime" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


PIECES = """not no free $ 0 1,200 3.5 .5 30 days % March 14 may 2027-03-14 9:30 pm twenty thousand a
    week [PERSON_3f9a] [EMAIL_77aa] https://a.b/c A-55 total half an hour but ; , . ? : ( ) | ```
    ** # { } [ ] " ' _ true false shoes returned İ ß 退货 ٣ ² ½ e\u0301
    - to for / 999999999999999999999999"""
soup = st.lists(st.sampled_from([*PIECES.split(), *" " * 30, "\n"]), max_size=40)
prose = st.one_of(soup.map(" ".join), soup.map("".join), st.text(max_size=60))
records = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | prose,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(prose, inner, max_size=3),
    max_leaves=6,
).map(json.dumps)


@settings(derandomize=True, max_examples=250, deadline=None)
@given(question=prose, answer=prose | records, document=prose, result=records)
def test_no_text_breaks_a_scorer(panel, question, answer, document, result):
    context = {"documents": [Document(document)], "tools": [ToolCall("look", "{}", result)]}
    for name, score in panel.score(
        Interaction("t", 0, input=question, output=answer, **context)
    ).items():
        assert score.outcome != "error", (name, score.reason)
        assert 0 <= score.value <= 1 if score.judged else score.value is None and score.reason


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Where is my order? It has not arrived.", "en"),
        ("Ihre Bestellung wurde gestern versandt.", "de"),
        ("[PERSON_3f9a], su pedido llegará mañana.\x00", "es"),
        ("您的订单已发货", "zh"),
        ("ההזמנה שלך נשלחה אתמול בבוקר", "he"),
        ("", None),
        ("12345 [PHONE_12ab] https://example.com/bonjour/le/monde", None),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    "text", ["OK", "No.", "Done, ta", "Pizza Margherita", "Run sudo apt update"]
)
def test_short_english_is_not_another_language(text):
    assert detect_language(text) in ("en", None)
