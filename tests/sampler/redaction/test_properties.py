import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sampler.redaction import PLACEHOLDER, RedactionSettings, Redactor

PIECES = [
    *("Maya", "Okafor", "my name is", "José", "王小明", "我叫", "password", "phone", "account"),
    *("zip", "born", "first_name", "address", "is", "12 Oak Street", "Apt. 4", "1990-01-02"),
    *("4111111111111111", "4155550188", "415-555-0188", "a@example.com", "@maya", "hunter2"),
    *("203.0.113.7", "[PERSON_12ab]", "%40", "&amp;", "\u200b", "/home/", ":\\Users\\", "true"),
    *" \n\t\"'\\:,.=[]{}-",
]
texts = st.lists(
    st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.sampled_from(["", " ", ": "])),
    max_size=12,
).map(lambda pieces: "".join(map("".join, pieces)))
numbers = st.sampled_from([4111111111111111, -4111111111111111, 4155550188, 94110, 4155550188.5])
keys = st.sampled_from(["phone", "password", "zip", "account", "first_name", "pin", "密码"]) | texts
documents = st.recursive(
    texts | numbers | st.booleans() | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(keys, inner, max_size=3)
        | st.dictionaries(keys, inner, max_size=2).map(json.dumps)
    ),
    max_leaves=6,
).map(lambda value: [value])
GREEDY = Redactor(RedactionSettings(patterns={"REST": r"is.*", "DIGITS": r"\d{3}"}), b"secret")


@settings(max_examples=300)
@given(texts)
def test_redacting_twice_changes_nothing(redactor, text):
    for tool in (redactor, GREEDY):
        once = tool.redact(text)
        assert tool.redact(once) == once


@settings(max_examples=300)
@given(texts)
def test_the_spans_account_for_every_change(redactor, text):
    redacted, spans = redactor.explain(text)
    assert redacted == redactor.redact(text)
    kept, done = [], 0
    for span in spans:
        assert done <= span.start < span.end
        kept.append(text[done : span.start])
        done = span.end
    kept.append(text[done:])

    def outline(text):
        return PLACEHOLDER.sub("\0", text).replace('"', "").replace("\\", "")

    assert outline(redacted) == outline("\0".join(kept))


@settings(max_examples=400)
@given(documents, st.booleans(), st.sampled_from([{}, {"indent": 2}, {"separators": ",:"}]))
def test_json_stays_valid(redactor, document, escaped, layout):
    text = json.dumps(document, ensure_ascii=escaped, **layout)
    for tool in (redactor, GREEDY):
        learned = set()
        assert len(json.loads(tool.redact(text, learned))) == 1
        assert len(json.loads(tool.sweep(text, learned))) == 1


@pytest.mark.parametrize("depth", range(3))
@pytest.mark.parametrize(
    "document", [{"note": 'a "b" \\', "phone": 4155550188}, [1, 4111111111111111, "x"]]
)
def test_a_masked_number_becomes_a_string_at_any_depth(redactor, document, depth):
    text = json.dumps(document)
    for _ in range(depth):
        text = json.dumps({"inner": text})
    text = redactor.redact(text)
    for _ in range(depth):
        text = json.loads(text)["inner"]
    assert PLACEHOLDER.fullmatch(json.loads(text)["phone" if "phone" in document else 1])


def test_cut_off_json_is_still_redacted(redactor):
    redacted = redactor.redact('[{"email": "maya@example.com", "password": "open ses')
    assert PLACEHOLDER.sub("*", redacted) == '[{"email": "*", "password": "*'


def test_odd_characters_pass_through(redactor):
    redacted = redactor.redact("cut \ud83d a\0b \\ud83d maya@example.com")
    assert PLACEHOLDER.sub("*", redacted) == "cut \ud83d a\0b \\ud83d *"
