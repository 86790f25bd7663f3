import time
from itertools import count

import psutil
import pytest

from tests.harness.captures import capture
from tests.harness.crashes import assert_survives_kills
from tests.harness.process import free_port, wait_for
from tests.harness.traffic import chat, json_request, json_span, new_id, rag_trace, request
from tests.services.broker import PASSWORD, USERNAME

pytestmark = pytest.mark.services

_numbers = count()


@pytest.fixture
def topic(broker):
    name = f"spans-{next(_numbers)}"
    broker.create(name)
    return name


def reading(broker, topic, listener="PLAIN", **more):
    return {"brokers": [broker.addresses[listener]], "topics": [topic], "group": topic} | more


def test_every_codec_and_both_encodings_are_read(broker, topic, serve):
    codecs = [None, "gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        values = [request(rag_trace()), json_request([json_span(new_id().hex(), chat())])]
        broker.produce(topic, values, compression=codec)
    status = serve(kafka=reading(broker, topic)).settled(2 * len(codecs))
    assert status["interactions"] == 2 * len(codecs)
    assert status["rejected"] == {}


def test_nothing_is_lost_or_doubled_by_kills(broker, topic, serve):
    # The wait for a root must outlast a restart, as the default one does.
    sidecar = serve(kafka=reading(broker, topic), assembly={"quiet_seconds": 2})

    def deliver(requests):
        before = sidecar.status()["spans"]
        broker.produce(topic, requests)
        if len(requests) > 3:  # so that the kill comes in the middle of the work
            wait_for(lambda: sidecar.status()["spans"] > before)

    assert_survives_kills(sidecar, deliver)


def test_a_bad_record_is_counted_and_passed(broker, topic, serve):
    bad = [b"\xff\xfe secret@example.com", b'{"resourceSpans": [', b"\x0a\x00"]
    values = [request(rag_trace()), *bad, request(rag_trace())]
    broker.produce(topic, values, partition=0)
    sidecar = serve(kafka=reading(broker, topic))
    assert sidecar.settled(2)["rejected"] == {"Kafka records": {"undecodable": 3}}
    wait_for(lambda: broker.committed(topic) == len(values))
    assert f"{topic}[0] at offset 1" in sidecar.log.read_text()
    assert "secret" not in sidecar.log.read_text()


def test_offsets_stop_at_the_oldest_record_of_an_unfinished_trace(broker, topic, serve):
    *children, root = rag_trace()
    broker.produce(topic, map(request, [rag_trace(), children, rag_trace()]), partition=0)
    sidecar = serve(kafka=reading(broker, topic), assembly={"quiet_seconds": 0.3})
    wait_for(lambda: sidecar.status()["interactions"] == 2 and broker.committed(topic))
    time.sleep(2.5)  # two more rounds of commits
    assert broker.committed(topic) == 1
    broker.produce(topic, [request([root])], partition=0)
    wait_for(lambda: broker.committed(topic) == 4)
    assert sidecar.settled(3)["late_spans"] == 0


def test_text_in_a_logs_topic_that_is_far_behind_still_joins_its_span(broker, topic, serve):
    logs, hour_ago = f"{topic}-logs", int(time.time() - 3600) * 1000
    broker.create(logs)
    backlog = [request(rag_trace()) for _ in range(3000)]
    broker.produce(logs, backlog, partition=0, timestamp_ms=hour_ago)
    for path in capture("otel-openai-v2-logs/chat"):
        where = logs if "logs.pb" in path.name else topic
        broker.produce(where, [path.read_bytes()], partition=0, timestamp_ms=hour_ago + 60_000)
    sidecar = serve(kafka=reading(broker, topic, topics=[topic, logs]))
    status = sidecar.settled(len(backlog) + 1)
    assert (status["unscored"], status["late_spans"]) == ({}, 0)


def test_two_sidecars_share_a_topic_through_a_rebalance(broker, topic, serve):
    traces = [rag_trace() for _ in range(30)]

    def produce(part):
        for partition in range(3):
            values = [request(trace[part]) for trace in traces[partition::3]]
            broker.produce(topic, values, partition=partition)

    config = {"kafka": reading(broker, topic), "assembly": {"quiet_seconds": 0.3}}
    first = serve(**config)
    produce(slice(0, 2))
    wait_for(lambda: first.status()["pending"] == 30)
    both = [first, serve(**config)]
    wait_for(lambda: sorted(s.status()["pending"] for s in both) == [10, 20])
    produce(slice(2, 3))
    statuses = [sidecar.settled() for sidecar in both]
    assert sorted(s["scores"]["faithfulness"]["pass"] for s in statuses) == [10, 20]


def test_a_broker_that_is_down_is_waited_for_and_cuts_no_trace_short(broker, topic, serve):
    *children, root = rag_trace(root={"http.route": "/chat"})
    broker.produce(topic, [request(children)])
    config = {
        "kafka": reading(broker, topic),
        "assembly": {"quiet_seconds": 1, "rootless_seconds": 25},
    }
    sidecar = serve(**config)
    wait_for(lambda: sidecar.status()["pending"])
    broker.stop()
    try:
        wait_for(lambda: "cannot read from" in sidecar.command("status").stdout)
        time.sleep(25)
        assert sidecar.status()["interactions"] == 0
    finally:
        broker.start()
    broker.produce(topic, [request([root])])
    assert sidecar.settled(1)["late_spans"] == 0


def test_waiting_for_a_broker_leaks_no_threads_or_sockets(serve):
    sidecar = serve(kafka={"brokers": [f"127.0.0.1:{free_port()}"]})
    process = psutil.Process(sidecar.process.pid)

    def least_in_a_cycle():
        samples = [time.sleep(0.25) or process.num_fds() for _ in range(36)]
        return min(samples)

    wait_for(lambda: "cannot read from" in sidecar.status()["live"]["kafka"]["problem"])
    assert least_in_a_cycle() >= least_in_a_cycle()
    sidecar.send(rag_trace())
    assert sidecar.settled(1)["interactions"] == 1


@pytest.mark.parametrize("listener", ["TLS", "SASL", "BOTH"])
def test_tls_and_sasl(broker, topic, serve, listener):
    trusting = {"ca_file": str(broker.certificate)}
    account = {"username": USERNAME, "password": PASSWORD}
    security = {
        "TLS": {"tls": trusting | {"cert_file": trusting["ca_file"], "key_file": str(broker.key)}},
        "SASL": {"sasl": account},
        "BOTH": {"tls": trusting, "sasl": account | {"mechanism": "SCRAM-SHA-512"}},
    }[listener]
    broker.produce(topic, [request(rag_trace())])
    assert serve(kafka=reading(broker, topic, listener, **security)).settled(1)["interactions"] == 1


@pytest.mark.parametrize(
    ("listener", "security", "cause"),
    [
        ("SASL", {"sasl": {"username": USERNAME, "password": "wrong-one"}}, "check kafka.sasl"),
        ("TLS", {"tls": True}, "certificate"),
    ],
)
def test_status_names_why_the_broker_refuses(broker, topic, serve, listener, security, cause):
    sidecar = serve(kafka=reading(broker, topic, listener, **security))
    wait_for(lambda: "cannot read from" in sidecar.status()["live"]["kafka"]["problem"])
    said = sidecar.command("status").stdout
    assert cause in said
    assert "wrong-one" not in said + sidecar.log.read_text()
