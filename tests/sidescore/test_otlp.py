"""OTLP over HTTP and gRPC, against a real sidecar process."""

import base64
import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc
from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from sidescore.server.settings import Endpoint
from tests.harness.captures import capture
from tests.harness.crashes import assert_survives_kills
from tests.harness.process import Sidecar, wait_for
from tests.harness.traffic import (
    FAITHFUL,
    chat,
    json_request,
    json_span,
    new_id,
    rag_trace,
    request,
    span,
)

JSON = {"content_type": "application/json"}


@pytest.fixture(scope="module")
def sidecar(tmp_path_factory):
    running = Sidecar(tmp_path_factory.mktemp("otlp"), {"server": {"max_request_mib": 2}}).start()
    yield running
    assert running.stop() == 0
    assert "Traceback" not in running.log.read_text()


def call(sidecar, body, service="trace.v1.TraceService", **options):
    with grpc.insecure_channel(sidecar.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
        method = channel.unary_unary(f"/opentelemetry.proto.collector.{service}/Export")
        return method(body, timeout=60, **options)


def stored(sidecar, trace_id):
    def interaction():
        fate = sidecar.client.post("/api/trace", json={"trace_id": trace_id.hex()}).json()
        return fate["scored"] and fate["scored"]["interaction"]

    return wait_for(interaction)


@pytest.mark.parametrize("transport", ["http", "grpc"])
def test_nothing_is_lost_or_doubled_by_kills(serve, transport):
    sidecar = serve(assembly={"quiet_seconds": 0.3})

    def deliver(requests):
        for body in requests:
            call(sidecar, body) if transport == "grpc" else sidecar.post(body).raise_for_status()

    assert_survives_kills(sidecar, deliver)


@pytest.mark.parametrize("transport", ["http", "grpc"])
def test_the_real_sdk_with_gzip(sidecar, transport, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    provider = TracerProvider()
    if transport == "http":
        exporter = over_http.OTLPSpanExporter(f"http://{sidecar.http}/v1/traces")
    else:
        exporter = over_grpc.OTLPSpanExporter(sidecar.grpc, insecure=True)
    provider.add_span_processor(BatchSpanProcessor(exporter))
    with provider.get_tracer("app").start_as_current_span("chat", attributes=chat()) as sent:
        trace_id = sent.get_span_context().trace_id.to_bytes(16)
    provider.shutdown()
    assert stored(sidecar, trace_id)["output"] == FAITHFUL


@pytest.mark.parametrize(("transport", "scenario"), [("http", "chat"), ("grpc", "stream")])
def test_text_in_log_records_joins_its_span(sidecar, transport, scenario):
    files = capture(f"otel-openai-v2-logs/{scenario}")
    for path in files:
        is_logs = "logs.pb" in path.name
        if transport == "grpc":
            call(sidecar, path.read_bytes(), *["logs.v1.LogsService"] * is_logs)
        else:
            sidecar.post(path.read_bytes(), "/v1/logs" if is_logs else "/v1/traces")
    (truth,) = json.loads(files[0].with_name("expected.json").read_bytes())
    assert stored(sidecar, bytes.fromhex(truth["trace_id"]))["output"][:4] == truth["output"][:4]


def test_log_records_in_json(sidecar):
    sent = json_span(new_id().hex(), chat(None, None))
    message = {"kvlistValue": {"values": [{"key": "content", "value": {"stringValue": FAITHFUL}}]}}
    body = {"kvlistValue": {"values": [{"key": "message", "value": message}]}}
    ids = {key: sent[key] for key in ("traceId", "spanId")}
    records = [ids | {"eventName": "gen_ai.choice", "body": body}, {"body": {"stringValue": "hi"}}]
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}
    assert sidecar.post(json.dumps(logs), "/v1/logs", **JSON).json() == {}
    sidecar.post(json_request([sent]), **JSON)
    assert stored(sidecar, bytes.fromhex(sent["traceId"]))["output"] == FAITHFUL


def test_hex_in_either_case_and_base64_name_one_trace(sidecar):
    trace_id = new_id()
    root = json_span(trace_id.hex().upper(), {})
    parent = base64.b64encode(bytes.fromhex(root["spanId"])).decode()
    child = json_span(base64.b64encode(trace_id).decode(), chat(), parentSpanId=parent)
    assert sidecar.post(json_request([child, root]), **JSON).json() == {}
    assert stored(sidecar, trace_id)["output"] == FAITHFUL


@pytest.mark.parametrize(
    "content_type",
    ["application/x-protobuf", "application/json", "application/json; charset=utf-8"],
)
def test_gzip_and_chunks_are_read_and_the_reply_is_in_kind(sidecar, content_type):
    trace_id = new_id()
    as_json = json_request([json_span(trace_id.hex(), chat())])  # with no `kind`, as is allowed
    body = gzip.compress(as_json if "json" in content_type else request([span(trace_id, chat())]))
    chunks = iter([body[:20], body[20:]])
    response = sidecar.post(chunks, content_type=content_type, content_encoding="gzip")
    assert response.request.headers["transfer-encoding"] == "chunked"
    assert response.headers["content-type"] == content_type.partition(";")[0]
    assert response.content == (b"{}" if "json" in content_type else b"")
    assert stored(sidecar, trace_id)["output"] == FAITHFUL


@pytest.mark.parametrize(
    "body", [b"", b"{}", b'{"resourceSpans":[{}]}', b'{"resourceSpans":[{"scopeSpans":[{}]}]}']
)
def test_an_export_with_no_spans_is_accepted(sidecar, body):
    before = sidecar.settled()["spans"]
    assert sidecar.post(body, **(JSON if body else {})).status_code == 200
    assert sidecar.settled()["spans"] == before


def test_logs_posted_as_traces_are_reported_not_dropped_silently(sidecar):
    logs = next(p for p in capture("otel-openai-v2-logs/chat") if "logs.pb" in p.name).read_bytes()
    for reply in (sidecar.post(logs).content, call(sidecar, logs)):
        assert ExportTraceServiceResponse.FromString(reply).partial_success.rejected_spans == 3
    wait_for(lambda: "logs go to /v1/logs" in sidecar.client.get("/").text)
    assert "/v1/logs" in sidecar.post(b'{"resourceLogs": [{}]}', **JSON).json()["message"]


def test_one_bad_span_in_json_costs_none_of_its_neighbours(sidecar):
    good, odd = new_id(), new_id()
    deep = {"stringValue": "x"}
    for _ in range(100):
        deep = {"arrayValue": {"values": [deep]}}
    spans = [
        json_span("not-hex", chat()),
        json_span("0" * 32, chat()),
        json_span(new_id().hex(), chat(), startTimeUnixNano="-1"),
        json_span(new_id().hex(), {"deep": deep}),
        "no span",
        json_span(good.hex(), chat()),
        json_span(odd.hex(), chat("cut \ud83d", "a\0b") | {"http.route": "/\ud83d\n"}),
    ]
    reply = sidecar.post(json_request(spans), **JSON).json()
    assert reply["partialSuccess"]["rejectedSpans"] == "5"
    assert stored(sidecar, good)["output"] == FAITHFUL
    mended = stored(sidecar, odd)
    assert (mended["input"], mended["output"]) == ("cut \ufffd", "a\ufffdb")
    assert "/\ufffd\ufffd" in sidecar.client.get("/metrics").raise_for_status().text


def test_one_bad_span_in_protobuf_costs_none_of_its_neighbours(sidecar):
    deep, cut = span(new_id(), name="DEEP"), span(new_id(), chat(answer="Caf@@ is open."))
    value = deep.attributes.add(key="deep").value
    for _ in range(60):
        value = value.array_value.values.add()
    nested = span(new_id(), chat() | {"gen_ai.input.messages": "[" * 50_000})
    body = b"".join(map(_as_request, [deep, cut, nested])).replace(b"@@", b"\xc3\x28")
    reply = ExportTraceServiceResponse.FromString(sidecar.post(body).content)
    assert reply.partial_success.rejected_spans == 1
    assert stored(sidecar, cut.trace_id)["output"] == "Caf\ufffd( is open."
    assert stored(sidecar, nested.trace_id)["output"] == FAITHFUL


def _as_request(one):
    """By hand, because protobuf will not copy a span that it could not parse."""
    data = one.SerializeToString()
    for tag in (b"\x12", b"\x12", b"\x0a"):
        size = len(data)
        data = tag + bytes([size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + data
    return data


@pytest.mark.parametrize(
    ("body", "headers", "code", "cause"),
    [
        (b"\xff\xff", {}, 400, "not OTLP protobuf"),
        (b"plain", {"content_encoding": "gzip"}, 400, "not valid gzip"),
        (b"", {"content_encoding": "br"}, 415, "gzip"),
        (b"", {"content_type": "text/plain"}, 415, "Content-Type"),
        (bytes(3 << 20), {}, 413, "at most 2 MiB"),
        (gzip.compress(bytes(1 << 20)) * 1000, {"content_encoding": "gzip"}, 413, "at most 2 MiB"),
        (b"\x0a\x04\x12\x02\x12\x00" * 100_001, {}, 413, "100,000 spans"),
    ],
    ids=range(7),
)
def test_a_refusal_has_the_specs_code_and_names_its_cause(sidecar, body, headers, code, cause):
    response = sidecar.post(body, **headers)
    assert response.status_code == code
    assert cause in Status.FromString(response.content).message


@pytest.mark.parametrize(
    "body", [b'{"resourceSpans": [', b'{"a":' * 100_000, b'{"resource_spans": [1]}'], ids=range(3)
)
def test_json_that_is_not_otlp_gets_400(sidecar, body):
    response = sidecar.post(body, **JSON)
    assert (response.status_code, response.json()["code"]) == (400, 3)


@pytest.mark.parametrize(
    ("body", "code"),
    [(b"\xff\xff", "INVALID_ARGUMENT"), (bytes(3 << 20), "RESOURCE_EXHAUSTED")],
    ids=range(2),
)
def test_grpc_refuses_with_the_specs_codes(sidecar, body, code):
    with pytest.raises(grpc.RpcError) as raised:
        call(sidecar, body, compression=grpc.Compression.Gzip)
    assert raised.value.code().name == code


def test_an_sdks_metrics_are_accepted_and_ignored(sidecar):
    assert sidecar.post(b"\x0a\x00", "/v1/metrics").status_code == 200
    assert call(sidecar, b"\x0a\x00", "metrics.v1.MetricsService") == b""


def test_an_upload_that_stalls_is_given_up_on(sidecar):
    head = "POST /v1/traces HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n"
    with socket.create_connection(Endpoint.parse(sidecar.http), timeout=60) as stalled:
        stalled.sendall(f"{head}{{".encode())
        assert stalled.recv(12) == b"HTTP/1.1 503"


def test_many_senders_at_once(sidecar):
    before = sidecar.settled()["interactions"]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(sidecar.send, [rag_trace() for _ in range(320)]))
    assert sidecar.settled()["interactions"] == before + 320


def test_overload_lowers_the_rate_then_asks_senders_to_wait_and_loses_nothing(serve):
    sidecar = serve(assembly={"quiet_seconds": 6, "buffer_mib": 1})

    def post():
        return sidecar.post(request([span for _ in range(100) for span in rag_trace()]))

    for _ in range(7):
        post().raise_for_status()
    wait_for(lambda: sidecar.status()["live"]["sampling_ceiling"] < 1)
    responses = [post() for _ in range(20)]
    assert (responses[-1].status_code, responses[-1].headers["retry-after"]) == (503, "2")
    with pytest.raises(grpc.RpcError) as raised:
        call(sidecar, request(rag_trace()))
    assert raised.value.code() == grpc.StatusCode.UNAVAILABLE
    status = sidecar.settled()
    assert status["interactions"] == 100 * (7 + sum(each.is_success for each in responses))
    assert status["unscored"]["not sampled"] > 0
    assert post().is_success
