import csv
import gzip
import json
import random
import time
from datetime import UTC, datetime

import duckdb
import pytest

from exporters.drift import DriftSettings, Watch
from exporters.store.records import Closed
from sampler.errors import UserError
from sampler.interaction import Interaction
from scorers.score import Score, Scored
from sidescore.access import open_desk
from sidescore.config import Config
from sidescore.lines import scored_line
from tests.exporters.drift.timeline import MONDAY

HEADER = "time,scorer,passed,weight,route\n"


def history(start=MONDAY):
    """Route b breaks at the 2,000th trace, and mends at the 2,500th."""
    chance = random.Random(0)
    for number in range(5000):
        route = chance.choice("abc")
        failed = chance.random() < (0.6 if route == "b" and 2000 <= number < 2500 else 0.05)
        interaction = Interaction(f"{number:032x}", start + 5 * number, slices={"route": route})
        yield Scored(interaction, {"tone": Score("fail" if failed else "pass")})


ROWS = [
    {
        "time": datetime.fromtimestamp(scored.interaction.time, UTC).isoformat(),
        "trace_id": scored.interaction.trace_id,
        "scorer": "tone",
        "passed": scored.scores["tone"].outcome == "pass",
        "route": scored.interaction.slices["route"],
    }
    for scored in history()
]


def write(path, rows):
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", newline="") as file:
        if ".csv" in path.suffixes:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def printed(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def expected(run, tmp_path):
    return printed(run("drift", "replay", write(tmp_path / "a.csv", ROWS), "--slices", "route"))


def test_a_replay_prints_each_change_at_its_own_time(expected):
    fired, resolved = expected
    assert (fired["kind"], fired["slice"], fired["state"]) == (
        "score_drop",
        {"route": "b"},
        "firing",
    )
    assert (resolved["id"], resolved["state"]) == (fired["id"], "resolved")
    assert ROWS[2000]["time"] < fired["time"] < ROWS[2150]["time"] < resolved["time"]
    assert all(not ROWS[int(trace_id, 16)]["passed"] for trace_id in fired["examples"])


def test_a_replay_agrees_with_the_live_path(expected):
    watch, live = Watch(DriftSettings()), []
    past = list(history())[:2200]
    for start in range(0, len(past), 10):
        live += watch.observe(past[start : start + 10], past[start + 9].interaction.time)
    assert [alert.slice for alert in live] == [expected[0]["slice"]]
    assert abs(live[0].time - datetime.fromisoformat(expected[0]["time"]).timestamp()) < 300


def test_an_alert_rests_on_nothing_after_its_time(run, tmp_path, expected):
    known = [row for row in ROWS if row["time"][:19] <= expected[0]["time"][:19]]
    path = write(tmp_path / "b.csv", known)
    assert (
        printed(run("drift", "replay", path, "--slices", "route"))[0]["time"] == expected[0]["time"]
    )


@pytest.mark.parametrize("form", ["reversed.csv.gz", "rows.jsonl", "rows.parquet", "scored.jsonl"])
def test_every_form_gives_the_same_alerts(run, tmp_path, expected, form):
    path = tmp_path / form
    if form == "rows.parquet":
        duckdb.read_csv(tmp_path / "a.csv").write_parquet(str(path))
    else:
        lines = {"reversed.csv.gz": ROWS[::-1], "rows.jsonl": ROWS}.get(form)
        write(path, lines or [scored_line(scored) for scored in history()])
    slices = [] if form == "scored.jsonl" else ["--slices", "route"]
    assert printed(run("drift", "replay", path, *slices)) == expected


def test_since_leaves_out_the_past(run, tmp_path):
    path = write(tmp_path / "a.csv", ROWS)
    result = run("drift", "replay", path, "--slices", "route", "--since", ROWS[3000]["time"])
    assert (result.stdout, "2,000 scores" in result.stderr) == ("", True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "2026-01-01,tone,true,1,a\nsoon,tone,true,1,a", "line 3: time is not a time"),
        (HEADER + "1901-01-01T00:00Z,tone,true,1,a", "line 2: time is not between 1970"),
        (HEADER + "2026-01-01,tone,0.7,1,a", "line 2: passed is neither true nor false"),
        (HEADER + "2026-01-01,tone,true,-1,a", "line 2: weight must be above zero"),
        (HEADER + "2026-01-01,,true,1,a", "line 2: scorer is empty"),
        ("time,scorer,passed\n2026-01-01,tone,true", "no 'route' column to slice by"),
        ("time,scorer,route\n2026-01-01,tone,a", "neither a 'passed' nor an 'outcome' column"),
    ],
)
def test_a_bad_file_gets_an_error_that_names_the_cause(run, tmp_path, content, message):
    (tmp_path / "bad.csv").write_text(content)
    with pytest.raises(UserError, match=message):
        run("drift", "replay", tmp_path / "bad.csv", "--slices", "route")


def test_the_store_is_replayed_and_its_alerts_are_listed_and_accepted(run, tmp_path):
    now, folder = time.time(), ("--data-dir", tmp_path / "data")
    past = list(history(now - 12_500))[1000:2500]
    with open_desk(tmp_path / "data", Config(), create=True) as desk:
        desk.backfill([Closed(each.interaction.trace_id, b"", 0, scored=each) for each in past])
        desk.hub.alerting.observe(past, now)
    [replayed] = printed(run("drift", "replay", *folder))
    [live] = printed(run("drift", "alerts", "--json", *folder))
    assert replayed["slice"] == live["slice"] == {"route": "b"}
    assert f"{live['id']}  " in run("drift", "alerts", *folder).stdout
    assert run("drift", "accept", live["id"], *folder).stdout.startswith("Accepted: ")
    [closed] = printed(run("drift", "alerts", "--json", *folder))
    assert (closed["state"], closed["accepted"]) == ("resolved", True)
