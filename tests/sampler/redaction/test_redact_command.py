import json

import pytest
from click.testing import CliRunner

from sampler.errors import UserError
from sampler.redaction import PLACEHOLDER
from sidescore.cli import cli


def test_rows_come_back_with_spans_in_code_points(run, tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text('\ufeff{"id": "a", "text": "😀 a@example.com"}\r\n\n{"text": "Fine."}')
    first, second = map(json.loads, run("redact", path).stdout.splitlines())
    assert PLACEHOLDER.sub("*", first.pop("text")) == "😀 *"
    assert first == {"id": "a", "spans": [{"start": 2, "end": 15, "type": "EMAIL"}]}
    assert second == {"id": 3, "text": "Fine.", "spans": []}


def test_plain_text_comes_back_as_text():
    result = CliRunner().invoke(cli, ["redact", "-"], input="Mail:\na@example.com\n")
    assert PLACEHOLDER.sub("*", result.stdout) == "Mail:\n*\n"


def test_the_config_applies(run, tmp_path):
    path = tmp_path / "note.txt"
    path.write_text("a@example.com 202-555-0143")
    config = {"secret": "shared by two installations", "disable": ["PHONE"]}
    printed = run("redact", path, redaction=config).stdout
    assert PLACEHOLDER.sub("*", printed) == "* 202-555-0143"
    assert run("redact", path, redaction=config).stdout == printed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"text": "a"}\n{"text": "a@example.com', "line 2: not a JSON object"),
        (b'{"body": "a@example.com"}', 'line 1: .*"text"'),
        (b'{"text": "caf\xe9"}', "line 1: not UTF-8"),
    ],
)
def test_bad_input_is_named_and_not_quoted(run, tmp_path, content, message):
    path = tmp_path / "rows.jsonl"
    path.write_bytes(content)
    with pytest.raises(UserError, match=message) as error:
        run("redact", path)
    assert "example.com" not in str(error.value)
