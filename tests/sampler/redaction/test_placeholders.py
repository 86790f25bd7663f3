from concurrent.futures import ThreadPoolExecutor

import pytest

from sampler.redaction import PLACEHOLDER, RedactionSettings, Redactor


def placeholders(text):
    return [match[0] for match in PLACEHOLDER.finditer(text)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("+1 202-555-0143", "(202) 555 0143"),
        ("+44 20 7946 0958", "020 7946 0958"),
        ("4111 1111 1111 1111", "4111111111111111"),
        ("Maya.Okafor@example.com", "maya dot okafor at example dot com"),
        ("maya@example.com", "maya%40example.com"),
        ("I am José Núñez", r'{"full_name": "JOS\u00c9 NU\u0301N\u0303EZ"}'),
        ('{"address2": "Suite 640"}', "Second line, Suite 640"),
        ("born 1992-09-13", "born on September 13th, 1992"),
        ("833 Highland Drive, Suite 740", '{"address": "833 Highland Dr Ste 740"}'),
    ],
)
def test_one_value_gets_one_placeholder_however_it_is_written(redactor, one, other):
    assert placeholders(redactor.redact(one)) == placeholders(redactor.redact(other)) != []


@pytest.mark.parametrize(
    "text", ["202-555-0143 202-555-0144", "11.2.3.40 1.12.3.40", "a.b@example.com ab@example.com"]
)
def test_other_values_get_other_placeholders(redactor, text):
    assert len(set(placeholders(redactor.redact(text)))) == 2


def test_a_lone_surname_matches_the_full_name(redactor):
    _, surname = placeholders(redactor.redact("The report is by Maya Okafor."))
    assert placeholders(redactor.redact("Ms. Okafor wrote it.")) == [surname]


@pytest.mark.parametrize(
    ("source", "elsewhere", "value"),
    [
        ("My name is Ada Table.", "We have noted Table for the list.", "Table"),
        ("Last name: Zorbex", "see zorbex_notes.txt", "zorbex"),
        ("My account number is 8812-3455.", "I checked 88123455 for you.", "88123455"),
        ("Phone: 555 0188 22", "Shall we use 555-018822?", "555-018822"),
        ("Password: River2025!", "Type River2025! to go on.", "River2025!"),
        ('{"dob": "1992-09-13"}', "That was on 13 September 1992.", "13 September 1992"),
        ("姓名：方远", "已通知方远。", "方远"),
    ],
)
def test_a_value_found_in_one_string_is_swept_from_another(redactor, source, elsewhere, value):
    learned = set()
    found = placeholders(redactor.redact(source, learned))[-1]
    assert redactor.redact(elsewhere) == elsewhere
    assert redactor.sweep(elsewhere, learned) == elsewhere.replace(value, found)
    assert value not in redactor.redact(f"{elsewhere}\n{source}")
    assert all(-(2**63) <= number < 2**63 for number in learned)


def test_a_name_that_is_also_a_word_is_swept_only_as_a_name(redactor):
    learned = set()
    redactor.redact("My name is Will Okafor.", learned)
    swept = redactor.sweep("Will it ship? It will, says the note for Will.", learned)
    assert PLACEHOLDER.sub("*", swept) == "Will it ship? It will, says the note for *."


def test_ids_and_acronyms_are_not_swept_as_names(redactor):
    learned = set()
    redactor.redact('{"first_name": "Lk", "last_name": "Zorbex"}', learned)
    text = "Orders LK-20931 and Zorbex-7 went to LK."
    assert learned
    assert redactor.sweep(text, learned) == text


def test_everything_depends_on_the_secret(redactor):
    text, ours, theirs = "I'm Maya Okafor, maya@example.com", set(), set()
    other = Redactor(RedactionSettings(), b"another secret")
    assert not set(placeholders(redactor.redact(text, ours))) & set(
        placeholders(other.redact(text, theirs))
    )
    assert ours
    assert not ours & theirs
    assert redactor.pseudonym("USER", "u1") != other.pseudonym("USER", "u1")
    assert Redactor(RedactionSettings(), b"secret").redact(text) == redactor.redact(text)


def test_pseudonyms_join_and_survive_redaction(redactor):
    pseudonym = redactor.pseudonym("SESSION", "abc")
    assert len(pseudonym) == len("[SESSION_]") + 16
    assert PLACEHOLDER.fullmatch(pseudonym)[1] == "SESSION"
    assert redactor.pseudonym("SESSION", "abc") == pseudonym != redactor.pseudonym("SESSION", "abd")
    assert redactor.pseudonym("SESSION", pseudonym) == redactor.redact(pseudonym) == pseudonym


def test_threads_can_share_a_redactor(redactor):
    texts = [f"I'm Maya Okafor, call 202-555-01{n:02d} about account 77{n}123." for n in range(100)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(redactor.redact, texts)) == list(map(redactor.redact, texts))
