"""The sidecar as an operator meets it: starting, asking, guarding and stopping it."""

import json
import socket
import stat

import grpc
import psutil
import pytest

from sampler.errors import UserError
from tests.harness.process import sidescore, stored_bytes, wait_for
from tests.harness.traffic import UNFAITHFUL, chat, new_id, rag_trace, request, span


def _one_line_error(*arguments, **options):
    done = sidescore(*arguments, check=False, **options)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


@pytest.mark.parametrize("flag", ["--http", "--grpc"])
def test_a_port_in_use_gives_one_line(tmp_path, flag):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        ports = {"--http": "127.0.0.1:0", "--grpc": "127.0.0.1:0"} | {flag: address}
        line = _one_line_error("serve", "--data-dir", tmp_path, *sum(ports.items(), ()))
    assert f"cannot listen on {address} (Address already in use)" in line
    assert line.endswith(flag)


def test_a_data_folder_that_cannot_be_used_gives_one_line(tmp_path):
    (tmp_path / "file").touch()
    assert "cannot use" in _one_line_error("serve", "--data-dir", tmp_path / "file")
    assert "holds no sidescore data" in _one_line_error("status", "--data-dir", tmp_path / "typo")
    (tmp_path / "sidescore.duckdb").write_text("no database")
    assert "sidescore.duckdb" in _one_line_error("status", "--data-dir", tmp_path)


def test_status_says_what_was_not_scored_and_what_to_do(serve):
    sidecar = serve()
    assert f"OTEL_EXPORTER_OTLP_ENDPOINT=http://{sidecar.http}" in sidecar.command("status").stdout
    (late, *timely), silent = rag_trace(), span(new_id(), chat(None, None, model="our-own"))
    sidecar.send([*timely, silent, span(new_id())])
    sidecar.settled(2)
    sidecar.send([late])
    sidecar.settled()
    said = sidecar.command("status").stdout
    assert "5 spans, making 2 interactions" in said
    assert "after their trace was scored: 1 (" in said
    assert "1  no message text in the trace: turn on content capture with OTEL_" in said
    assert "1  no model call: " in said
    assert "1  cost: " in said
    assert (
        "turn on content capture"
        in sidecar.command("status", "--trace", silent.trace_id.hex()).stdout
    )
    assert "No span of trace" in sidecar.command("status", "--trace", new_id().hex()).stdout


def test_commands_work_the_same_whether_or_not_it_runs(serve, tmp_path):
    sidecar = serve()
    (tmp_path / "old.pb").write_bytes(
        request(rag_trace(answer=UNFAITHFUL, root={"user.id": "u-1"}))
    )
    assert "Stored 1 interactions" in sidecar.command("ingest", tmp_path / "old.pb").stderr
    (case,) = sidecar.lines("golden", "export", "--all")
    sidecar.command("golden", "accept", case["id"])
    assert (
        "there is no case nope" in sidecar.command("golden", "accept", "nope", check=False).stderr
    )
    ports = ["--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0"]
    assert "already using" in _one_line_error("serve", "--data-dir", sidecar.data, *ports)

    def answers():
        assert "Stored 0 interactions" in sidecar.command("ingest", tmp_path / "old.pb").stderr
        (status,) = sidecar.lines("status", "--json")
        found = sidecar.lines("traces", "--user", "u-1")
        return status["interactions"], status["scores"], sidecar.lines("golden", "export"), found

    running = answers()
    sidecar.kill()
    assert answers() == running
    assert (running[0], running[2][0]["output"], len(running[3])) == (1, UNFAITHFUL, 1)


def test_it_stops_cleanly_and_scores_what_was_pending_on_its_return(serve):
    sidecar = serve(assembly={"quiet_seconds": 3})
    sidecar.send(rag_trace())
    assert sidecar.stop() == 0
    assert sidecar.lines("status", "--json")[0]["pending"] == 1
    assert sidecar.start().settled(1)["interactions"] == 1


def test_a_planted_value_reaches_no_file_log_label_or_export(serve):
    email = "jo.planted@example.com"
    sidecar = serve(slices={"tenant": "tenant.id"})
    root = {"tenant.id": email, "http.route": f"/u/{email}", "user.id": email, "other": email}
    *steps, top = rag_trace(
        f"I am {email}.", f"{UNFAITHFUL} {email}", root=root, system=email, model=email
    )
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.id": email}
    tool |= {"gen_ai.tool.call.arguments": json.dumps({"to": [{"a": email}]})}
    failed = span(top.trace_id, tool, parent=top, name=email, error=f"No account {email}")
    failed.events.add(name="exception", attributes=failed.attributes)
    call = chat() | dict.fromkeys(["gen_ai.response.finish_reasons", "gen_ai.system"], email)
    sidecar.send([*steps, failed, top, span(new_id(), call, error=email)], scope=email)
    waiting = (sidecar.data / "spool.sqlite-wal").read_bytes()
    sidecar.settled(2)
    exported = sidecar.command("golden", "export", "--all").stdout
    shown = exported + "".join(
        sidecar.client.get(path).text for path in ("/", "/metrics", "/api/status")
    )
    sidecar.kill()
    assert "[EMAIL_" in exported
    assert b"planted@" not in waiting + shown.encode() + stored_bytes(sidecar.data.parent)
    assert stat.S_IMODE(sidecar.data.stat().st_mode) == 0o700


def test_scores_only_mode_keeps_no_text_once_a_trace_is_scored(serve):
    sidecar = serve(store={"keep_text": False})
    sidecar.send(rag_trace(answer=UNFAITHFUL))
    assert sidecar.settled(1)["scores"]["faithfulness"] == {"fail": 1}
    sidecar.kill()
    assert b"shoes" not in stored_bytes(sidecar.data)


@pytest.mark.parametrize("running", [True, False])
def test_forget_erases_stored_and_pending_text_from_the_files(serve, running):
    sidecar = serve(assembly={"quiet_seconds": 0.3})
    theirs = {"answer": f"{UNFAITHFUL} Ask for the zebra pattern.", "root": {"user.id": "u-1"}}
    others = rag_trace("Do you sell the giraffe pattern?", root={"user.id": "u-2"})
    sidecar.send([*rag_trace(**theirs), *others])
    sidecar.settled(2)
    sidecar.send([span(new_id(), chat(answer=theirs["answer"]) | theirs["root"], parent=others[0])])
    if not running:
        sidecar.kill()
    assert "Erased 2 traces and 1 golden cases" in sidecar.command("forget", "--user", "u-1").stderr
    assert len(sidecar.lines("traces", "--user", "u-2")) == 1
    sidecar.kill()
    left = stored_bytes(sidecar.data)
    assert b"giraffe" in left
    assert b"zebra" not in left


def test_forget_refuses_a_secret_under_which_it_would_find_nothing(run, tmp_path):
    row = {"trace_id": "ab" * 16, "output": "Yes.", "user_id": "u-1"}
    (tmp_path / "rows.jsonl").write_text(f"{json.dumps(row)}\n" * 2)
    folder, keyed = ("--data-dir", tmp_path / "data"), {"redaction": {"secret": "first"}}
    assert "Left out 1 rows" in run("ingest", tmp_path / "rows.jsonl", *folder, **keyed).stderr
    for other in ({}, {"redaction": {"secret": "second"}}):
        with pytest.raises(UserError, match=r"another redaction\.secret"):
            run("forget", "--user", "u-1", *folder, **other)
    assert "Erased 1" in run("forget", "--trace", "AB" * 16, *folder, **keyed).stderr


@pytest.mark.skipif(not psutil.LINUX, reason="it limits another process's file size")
def test_a_disk_that_is_full_refuses_traces_and_loses_none_that_it_took(serve):
    sidecar = serve()
    process, taken = psutil.Process(sidecar.process.pid), 0
    process.rlimit(psutil.RLIMIT_FSIZE, (300_000, psutil.RLIM_INFINITY))
    while sidecar.post(request([each for _ in range(50) for each in rag_trace()])).is_success:
        taken += 50
    assert taken
    assert "It cannot take traces" in sidecar.client.get("/").text
    wait_for(lambda: sidecar.client.get("/readyz").status_code == 503)
    process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    sidecar.send(rag_trace())
    assert sidecar.settled(taken + 1)["interactions"] == taken + 1


def test_it_will_not_open_to_other_machines_without_tokens(tmp_path):
    def check(**variables):
        env = {f"SIDESCORE_SERVER__{key.upper()}": value for key, value in variables.items()}
        return sidescore("config", "check", env=env, check=False).stderr

    assert "set SIDESCORE_SERVER__TOKEN" in check(http="0.0.0.0:4318", intake_token="a")
    assert "set SIDESCORE_SERVER__INTAKE_TOKEN" in check(grpc="0.0.0.0:4317")
    assert "is valid" in check(http="0.0.0.0:4318", token="a", intake_token="false")


def test_each_token_opens_only_its_own_doors(serve):
    sidecar = serve(server={"token": "for-people", "intake_token": "for-apps"})

    def codes(token):
        bearer = {"authorization": f"Bearer {token}"}
        paths = ("/", "/api/status", "/metrics", "/healthz", "/readyz")
        gets = [sidecar.client.get(path, headers=bearer).status_code for path in paths]
        with grpc.insecure_channel(sidecar.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
            export = channel.unary_unary(
                "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
            )
            over_grpc = export.future(b"", metadata=list(bearer.items())).code().name
        return [*gets, sidecar.post(b"", **bearer).status_code, over_grpc]

    assert codes("wrong") == [401, 401, 200, 200, 200, 401, "UNAUTHENTICATED"]
    assert codes("for-people") == [200, 200, 200, 200, 200, 401, "UNAUTHENTICATED"]
    assert codes("for-apps") == [401, 401, 200, 200, 200, 200, "OK"]
    assert "is taking OTLP" in sidescore("status", "--data-dir", sidecar.data).stdout


def test_another_site_cannot_use_the_api_through_a_browser(serve):
    sidecar = serve()
    for headers in ({"origin": "https://site.example"}, {"host": "site.example"}):
        assert sidecar.client.post("/api/status", headers=headers).status_code == 401
    assert sidecar.client.post("/api/trace", content="{").status_code == 400


def test_label_values_are_capped(serve):
    sidecar = serve(metrics={"max_values": 20})
    sidecar.send([span(new_id(), chat(None, None, model=f"typo-{n}")) for n in range(10_000)])
    sidecar.settled(10_000)
    scraped = sidecar.client.get("/metrics").text
    assert sum(f'"typo-{n}"' in scraped for n in range(10_000)) == 20
    assert '"other"' in scraped


def test_the_demo_shows_the_alert_and_the_cases(tmp_path):
    said = sidescore("demo", "--data-dir", tmp_path / "demo").stdout
    (alert,) = [line for line in said.splitlines() if line.startswith("ALERT")]
    assert "/returns" in alert
    first_case = said.partition("failed faithfulness")[2].splitlines()[1]
    assert "return" in first_case or "refund" in first_case
    (status,) = map(
        json.loads,
        sidescore("status", "--json", "--data-dir", tmp_path / "demo").stdout.splitlines(),
    )
    assert [a["slice"] for a in status["alerts"] if a["page"]] == [{"route": "/returns"}]
