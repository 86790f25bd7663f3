import pytest
from pydantic import ValidationError

from sampler.redaction import PLACEHOLDER, RedactionSettings, Redactor


def masked(text, **settings):
    return PLACEHOLDER.sub(r"<\1>", Redactor(RedactionSettings(**settings), b"secret").redact(text))


def test_patterns_add_types():
    patterns = {"BADGE": r"B-\d{4}", "LOCKER": r"locker (\d+)"}
    assert masked("é B-1234 has locker 7", patterns=patterns) == "é <BADGE> has locker <LOCKER>"


def test_allowed_values_stay_but_not_values_that_only_contain_them():
    allow = ["ada lovelace", "help@example.com", "+1 800-555-0199"]
    text = "Ask Ada Lovelace at help@example.com or (800) 555-0199, not self.help@example.com."
    assert masked(text, allow=allow) == text.replace("self.help@example.com", "<EMAIL>")


def test_allow_patterns():
    text = "a@example.com b@example.org"
    assert masked(text, allow_patterns=[r"\S+@example\.com"]) == "a@example.com <EMAIL>"


def test_a_disabled_type_stays_whole():
    text = "Maya.Okafor@example.com, 202-555-0143"
    assert masked(text, disable=["EMAIL"]) == "Maya.Okafor@example.com, <PHONE>"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"patterns": {"A": "("}}, "not an RE2 pattern"),
        ({"patterns": {"A": "x*"}}, "matches empty text"),
        ({"patterns": {"badge": "x"}}, "should match pattern"),
        ({"disable": ["NAMES"]}, "PERSON"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(ValidationError, match=message):
        RedactionSettings(**settings)
