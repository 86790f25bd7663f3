import gzip
import os
import subprocess
import sys

import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from pydantic import ValidationError

from exporters import events as module
from exporters.events import MAX_WAITING, EvaluationEvents, EventsSettings
from sampler.conventions.otel import INTERNAL_ATTRIBUTE
from sampler.interaction import Interaction
from scorers.score import Finding, Score, Scored
from tests.harness.process import wait_for
from tests.harness.receiver import receiving
from tests.harness.traffic import UNFAITHFUL, rag_trace

TRACE, SPAN = "0a" * 16, "0b" * 8
FAILED = Score("fail", 0.25, "90 days", findings=(Finding("a sentence"),), version="v1", weight=10)


def scored(span_id=SPAN, **scores):
    return Scored(Interaction(TRACE, 0, span_id, input="a question", output="an answer"), scores)


def plain(attributes):
    return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in attributes}


def resources(receiver):
    bodies = [gzip.decompress(post.body) for post in receiver.posts if post.status == 200]
    return [r for body in bodies for r in ExportLogsServiceRequest.FromString(body).resource_logs]


def records(receiver):
    return [record for each in resources(receiver) for record in each.scope_logs[0].log_records]


@pytest.fixture
def receiver():
    with receiving() as running:
        yield running


def send(receiver, *batch, **settings):
    events = EvaluationEvents(EventsSettings(endpoint=receiver.url, **settings))
    events.emit(batch)
    wait_for(lambda: events.sent or events.dropped)
    events.close()
    return events


def test_a_score_is_an_event_under_the_span_that_it_judged(receiver):
    send(receiver, scored(faithfulness=FAILED))
    (record,) = records(receiver)
    assert receiver.posts[0].path == "/v1/logs"
    assert (record.trace_id.hex(), record.span_id.hex()) == (TRACE, SPAN)
    assert record.event_name == "gen_ai.evaluation.result"
    assert record.time_unix_nano
    assert plain(record.attributes) == {
        "gen_ai.evaluation.name": "faithfulness",
        "gen_ai.evaluation.score.label": "fail",
        "gen_ai.evaluation.score.value": 0.25,
        "gen_ai.evaluation.explanation": "90 days",
        "sidescore.scorer.version": "v1",
        "sidescore.weight": 10,
    }
    for text in (b"a question", b"an answer", b"a sentence"):
        assert text not in gzip.decompress(receiver.posts[0].body)


def test_an_error_has_no_score_and_a_trace_needs_no_span(receiver):
    send(receiver, scored(span_id=None, tone=Score("error", reason="the scorer raised KeyError")))
    (record,) = records(receiver)
    attributes = plain(record.attributes)
    assert (record.trace_id.hex(), record.span_id) == (TRACE, b"")
    assert attributes["error.type"] == "scorer_error"
    assert not [key for key in attributes if ".score." in key]


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({}, ["tone", "format"]),
        ({"outcomes": ["fail", "skipped"]}, ["format", "agent"]),
        ({"exclude": ["tone"]}, ["format", "latency"]),
    ],
)
def test_which_scores_are_sent(receiver, settings, names):
    passed = Score("pass", 1)
    one = scored(tone=passed, format=FAILED, agent=Score("skipped"), latency=passed)
    send(receiver, one, **settings)
    assert [plain(r.attributes)["gen_ai.evaluation.name"] for r in records(receiver)] == names


def test_the_apps_otel_variables_are_not_ours(receiver, monkeypatch):
    meant_for_the_app = {
        "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT": f"{receiver.url}/vendor",
        "OTEL_EXPORTER_OTLP_HEADERS": "vendor-key=hunter2",
        "OTEL_RESOURCE_ATTRIBUTES": "team=shop",
        "OTEL_SDK_DISABLED": "true",
    }
    for name, value in meant_for_the_app.items():
        monkeypatch.setenv(name, value)
    send(receiver, scored(tone=FAILED), headers={"Authorization": "Bearer ours\n"})

    (post,) = receiver.posts
    assert (post.path, post.headers["authorization"]) == ("/v1/logs", "Bearer ours")
    assert "vendor-key" not in post.headers
    resource = plain(resources(receiver)[0].resource.attributes)
    assert resource == {"service.name": "sidescore", INTERNAL_ATTRIBUTE: True}
    assert meant_for_the_app.items() <= os.environ.items()


def test_a_passing_failure_is_retried(receiver):
    receiver.script = [(503, {"Retry-After": "0"})]
    events = send(receiver, scored(tone=FAILED))
    assert (events.sent, events.dropped, len(records(receiver))) == (1, 0, 1)


@pytest.mark.parametrize("status", [401, 308])
def test_what_is_refused_is_counted_and_told(receiver, caplog, status):
    receiver.script = [(status, {"Location": f"{receiver.url}/elsewhere"})]
    events = send(receiver, scored(tone=FAILED, format=FAILED))
    assert (events.sent, events.dropped, len(receiver.posts)) == (0, 2, 1)
    assert caplog.messages == [f"evaluation events are being dropped: {events.problem}"]


def test_a_receiver_that_hangs_blocks_nobody(receiver, monkeypatch):
    monkeypatch.setattr(module, "_CLOSING_SECONDS", 0.1)
    receiver.answering.clear()
    events = EvaluationEvents(EventsSettings(endpoint=receiver.url))
    events.emit([scored(tone=FAILED)])
    wait_for(lambda: receiver.posts)
    events.emit([scored(tone=FAILED)] * (MAX_WAITING + 7))
    assert events.dropped == 7
    events.close()
    assert events.dropped == MAX_WAITING + 7


def test_closing_sends_what_is_left(receiver):
    events = EvaluationEvents(EventsSettings(endpoint=f"{receiver.url}/otlp/logs"))
    events.emit([scored(tone=FAILED)] * 600)
    events.close()
    assert (len(records(receiver)), events.dropped) == (600, 0)
    assert {post.path for post in receiver.posts} == {"/otlp/logs"}


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"endpoint": "collector:4318"}, "should be an http"),
        ({"endpoint": "http://a", "headers": {"key": "hunter2\nmore: 1"}}, "one line of ASCII"),
    ],
)
def test_bad_settings_are_refused(settings, told):
    with pytest.raises(ValidationError, match=told) as refused:
        EventsSettings(**settings)
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize("keep_text", [True, False])
def test_a_sidecars_events_leak_nothing_and_may_come_back_to_it(serve, receiver, keep_text):
    events = {"endpoint": receiver.url, "outcomes": ["fail"]}
    sidecar = serve(events=events, store={"keep_text": keep_text})
    spans = rag_trace(answer=f"{UNFAITHFUL[:-1]}, jo@example.com.")
    sidecar.send(spans)
    by_name = {
        plain(record.attributes)["gen_ai.evaluation.name"]: record
        for record in wait_for(lambda: records(receiver))
    }
    record, body = by_name["faithfulness"], gzip.decompress(receiver.posts[0].body)
    assert (record.trace_id, record.span_id) == (spans[1].trace_id, spans[1].span_id)
    assert ("gen_ai.evaluation.explanation" in plain(record.attributes)) == keep_text
    assert b"jo@example.com" not in body

    sidecar.post(body, "/v1/logs").raise_for_status()
    status = sidecar.settled(1)
    assert (status["interactions"], status["spans"], status["late_spans"]) == (1, 3, 0)


def test_the_sdk_is_imported_only_when_it_is_used():
    program = "import sys, exporters.events; sys.exit('opentelemetry.sdk' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
