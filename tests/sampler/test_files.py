"""The files that `score` and `ingest` read."""

import gzip
import json

import duckdb
import pytest

from sampler.cells import parse_count, parse_number, parse_time
from sampler.errors import UserError
from tests.harness.traffic import (
    DOCUMENT,
    FAITHFUL,
    QUESTION,
    chat,
    json_request,
    json_span,
    new_id,
    rag_trace,
    request,
)

ROW = {"input": QUESTION, "context": DOCUMENT, "output": FAITHFUL, "time": "2027-01-02T12:00:00Z"}
CELLS = ",".join(ROW.values())


@pytest.fixture
def write(tmp_path):
    def file(name, content):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return file


def _essence(line):
    return {key: line[key] for key in ROW} | {"context": "".join(line["context"])}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", f"input,context,output,time\n{CELLS}\n"),
        ("zipped.csv.gz", f"input,context,output,time\n{CELLS}"),
        (
            "EXCEL.CSV",
            f"\ufeffsep=;\r\nInput;Context; Output ;Time;\r\n{CELLS.replace(',', ';')};\r\n",
        ),
        ("titled.csv", f"Answers of January,,,\n,,,\ninput,context,output,time\n\n{CELLS}\n,,,\n"),
        ("summed.csv", f"input,context,output,time,latency\n,,,,s\n{CELLS},2\n,,,,2\n"),
        ("tabs.tsv", f"input,context,output,time\n{CELLS}\n".replace(",", "\t")),
        ("rows.jsonl", f"\n{json.dumps(ROW)}\n\n"),
        ("listed.jsonl", json.dumps(ROW | {"context": [DOCUMENT], "time": 1798891200000})),
        ("array.json", json.dumps([ROW], indent=2)),
    ],
)
def test_a_row_reads_the_same_however_it_was_saved(score, write, name, content):
    assert [_essence(line) for line in score(write(name, content))] == [ROW]


@pytest.mark.parametrize("name", ["rows[1].parquet", "rows.parquet.gz"])
def test_parquet_with_typed_columns(score, write, tmp_path, name):
    columns = "$1 AS input, [$2] AS context, $3 AS output, $4::TIMESTAMPTZ AS time"
    duckdb.sql(f"SELECT {columns}", params=list(ROW.values())).to_parquet(str(tmp_path / "p"))
    assert [_essence(line) for line in score(write(name, (tmp_path / "p").read_bytes()))] == [ROW]


def test_a_rows_other_columns(score, write):
    more = {"traceId": "AB" * 16, "model": "gpt-4o", "input_tokens": "1,200", "output_tokens": 7}
    more |= {"latency": "2,5", "error": "no", "tenant": "acme", "session_id": "s-1"}
    (line,) = score(write("a.jsonl", json.dumps(ROW | more)), slices={"tenant": "tenant.id"})
    assert (line["trace_id"], line["input_tokens"], line["error"]) == ("ab" * 16, 1200, False)
    assert line["scores"]["latency"]["value"] == 2.5
    assert line["slices"] == {"tenant": "acme", "model": "gpt-4o", "language": "en"}


@pytest.mark.parametrize("context", ["", [], None, "[]"])
def test_an_empty_context_means_that_none_was_recorded(score, write, context):
    (line,) = score(write("a.jsonl", json.dumps(ROW | {"context": context})))
    assert line["scores"]["faithfulness"]["outcome"] == "skipped"
    assert line["scores"]["latency"]["outcome"] == "skipped"


def test_rows_with_no_id_get_distinct_ids_that_do_not_change(score, write):
    path = write("a.jsonl", f"{json.dumps(ROW)}\n" * 2)
    first, second = ([line["trace_id"] for line in score(path)] for _ in range(2))
    assert first == second
    assert len(set(first)) == 2


def test_otlp_in_every_form_and_a_trace_split_over_files(score, write):
    *children, root = rag_trace()
    one, two, three = (json_request([json_span(new_id().hex(), chat())]) for _ in range(3))
    lines = score(
        write("root.pb.gz", request([root])),
        write("lines.jsonl", one + b"\n" + two),
        write("pretty.json", json.dumps(json.loads(three), indent=1)),
        write("children.pb", request(children)),
        write("empty.pb", b""),
    )
    assert [line["context"] for line in lines] == [[DOCUMENT], [], [], []]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "hello", "cannot tell the format of"),
        ("a.pb", "hello", "is not OTLP protobuf"),
        ("a.parquet", "hello", "is not a readable Parquet file"),
        ("a.csv", "question,answer\nq,a\n", "no header row with the columns output"),
        ("a.csv", "input,output\nq,a\nq,a,b\n", "line 3: 3 cells under 2 column names"),
        ("a.csv", 'input,output\nq,"never closed\n', "line 2: unexpected end of data"),
        ("a.csv", "output\ncafé".encode("latin-1"), "is not UTF-8"),
        (
            "a.csv",
            "output,time\na,01/02/2027\n",
            "line 2: time 01/02/2027 can be read day first or",
        ),
        ("a.jsonl", '{"output": "a"}\n{"output": \n', "line 2: not valid JSON"),
        ("a.jsonl", '{"answer": "a"}', "line 1: there is no 'output' field"),
        ("a.jsonl", "[" * 100_000, "not valid JSON"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(score, write, name, content, message):
    with pytest.raises(UserError, match=message) as raised:
        score(write(name, content))
    assert name in str(raised.value)


def test_a_missing_file_is_found_before_any_work(run, write, tmp_path, capsys):
    with pytest.raises(UserError, match=r"cannot read .*gone\.csv: No such file"):
        run("score", write("a.jsonl", json.dumps(ROW)), tmp_path / "gone.csv")


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-13 13:00+01:00",
        "13.01.2027 12:00",
        "1/13/2027 12:00",
        "Jan 13, 2027 12:00 PM",
        "1799841600",
    ],
)
def test_spellings_of_a_time(text):
    assert parse_time(text) == 1799841600


@pytest.mark.parametrize(
    "text", ["12:00", "January 2027", "46389.5", "2027-01-13 12:00 CST", "soon"]
)
def test_a_time_is_never_guessed(text):
    with pytest.raises(ValueError, match="write it like"):
        parse_time(text)


def test_spellings_of_a_number():
    assert [parse_number(text) for text in ("1,5", "1.234,5", "1 234.5", "0,125")] == [
        1.5,
        1234.5,
        1234.5,
        0.125,
    ]
    assert [parse_count(text) for text in ("1.200", "1,200", "1200.0")] == [1200] * 3
    with pytest.raises(ValueError, match="two ways"):
        parse_number("1,234")
