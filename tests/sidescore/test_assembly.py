"""When a trace is scored, on a clock that the tests turn."""

import time
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sampler.assembly import assembler
from sampler.conventions.otel import INTERNAL_ATTRIBUTE
from sampler.intake.losses import Losses
from sampler.intake.otlp import decode
from sampler.intake.spool import Spool
from sidescore.config import Config
from sidescore.hub import Hub
from sidescore.pipeline import Pipeline
from sidescore.server.engine import Engine
from tests.harness.traffic import (
    DOCUMENT,
    FAITHFUL,
    chat,
    new_id,
    rag_trace,
    request,
    retrieval,
    span,
)

REMOTE = {"flags": 0x300, "parent": span(new_id())}


class Bench:
    def __init__(self, folder):
        self.clock = 0.0
        self.pipeline, self.hub = Pipeline(Config(), b"secret"), Hub(folder / "s.duckdb", Config())
        self.spool = Spool(folder / "spool", Config().assembly)
        self.spool.now = lambda: self.clock
        self.engine = Engine(self.pipeline, self.hub, [self.spool], Losses())

    def send(self, *spans, **options):
        decoded = decode(request(spans, **options), "traces", json=False)
        self.spool.append(self.pipeline.door.admit(decoded).fragments)

    def wait(self, seconds):
        self.clock += seconds
        while self.engine.round(time.time()):
            pass
        assert self.engine.problem is None
        return self.hub.counts

    def stored(self, any_span):
        return self.hub.store.interactions.get(any_span.trace_id.hex()).interaction

    def close(self):
        self.spool.close()
        self.hub.store.close()


@pytest.fixture
def bench(tmp_path):
    with closing(Bench(tmp_path)) as made:
        yield made


def test_a_trace_waits_for_its_root_and_then_for_quiet(bench):
    retriever, call, root = rag_trace()
    bench.send(call)
    assert bench.wait(74).interactions == 0
    bench.send(root)
    assert bench.wait(8).interactions == 0
    bench.send(retriever)
    assert bench.wait(8).interactions == 0
    assert bench.wait(3).interactions == 1
    assert bench.stored(root).context == [DOCUMENT]
    assert len(bench.spool.assembler) == 0


def test_a_trace_whose_root_never_comes_is_scored_in_the_end(bench):
    bench.send(*rag_trace()[:2])
    assert bench.wait(100).interactions == 0
    assert bench.wait(21).interactions == 1


def test_a_long_agent_run_is_not_cut_short(bench):
    root = span(new_id(), at=(0, 900))
    for step in range(10):
        bench.send(span(root.trace_id, chat(), parent=root, at=(step * 90, step * 90 + 5)))
        assert bench.wait(90).interactions == 0
    bench.send(root)
    bench.wait(11)
    assert (len(bench.stored(root).calls), bench.stored(root).seconds) == (10, 900)


def test_a_span_with_a_remote_parent_is_a_root_only_once_there_is_an_answer(bench):
    answered, retrieving = span(new_id(), chat(), **REMOTE), span(new_id(), **REMOTE)
    bench.send(answered, retrieving)
    assert bench.wait(11).interactions == 1
    assert retrieving.trace_id.hex() in bench.spool.assembler


@pytest.mark.parametrize("skew", [-5 * 3600, 5 * 3600])
def test_the_clients_clock_has_no_say(bench, skew):
    bench.send(span(new_id(), chat(), at=(skew, skew + 1)))
    assert bench.wait(9).interactions == 0
    assert bench.wait(2).interactions == 1


def test_an_unfinished_span_gives_way_to_its_finished_self(bench):
    finished = span(new_id(), chat())
    unfinished = span(finished.trace_id, chat(answer=None))
    unfinished.span_id, unfinished.end_time_unix_nano = finished.span_id, 0
    bench.send(unfinished)
    assert bench.wait(30).interactions == 0
    bench.send(finished)
    bench.wait(11)
    assert bench.stored(finished).output == FAITHFUL


def test_a_late_span_is_counted_once_and_a_resent_one_not_at_all(bench):
    retriever, call, root = rag_trace()
    for spans in ([call, root], [call], [retriever, call], [retriever]):
        bench.send(*spans)
        counts = bench.wait(11)
    assert (counts.interactions, counts.spans, counts.late_spans) == (1, 3, 1)
    assert len(bench.spool.assembler) == 0


def test_a_model_call_after_its_request_ended_has_that_requests_user_and_route(bench):
    root = span(new_id(), {"user.id": "u-1", "http.route": "/chat"})
    for _ in range(2):
        bench.send(root)
        assert bench.wait(11).dropped == {"no model call": 1}
    bench.send(span(root.trace_id, chat(), parent=root, at=(0, 30)))
    counts, stored = bench.wait(11), bench.stored(root)
    assert (counts.interactions, counts.spans, stored.seconds) == (1, 2, 30)
    assert (stored.user_id[:6], stored.slices["route"]) == ("[USER_", "/chat")


def test_a_request_that_retrieved_waits_for_its_streamed_answer(bench):
    retriever, call, root = rag_trace()
    bench.send(retriever, root)
    bench.wait(60)
    bench.send(call)
    assert bench.wait(11).dropped == {}
    assert bench.stored(root).context == [DOCUMENT]


def test_a_trace_with_too_much_text_is_counted_and_not_stored(bench):
    *steps, root = rag_trace()
    pages = [span(root.trace_id, retrieval("A page. " * 60_000), parent=root) for _ in range(30)]
    bench.send(*pages, *steps, root)
    assert bench.spool.assembler.fullness < 6 / 128
    assert bench.wait(11).unscored == {"the trace is over the size limit": 1}
    assert not bench.stored(root).context


def test_an_abandoned_stream_is_counted_as_incomplete(bench):
    bench.send(span(new_id(), {"openinference.span.kind": "CHAIN", "input.value": "Hello"}))
    counts = bench.wait(121)
    assert (counts.scores, counts.dropped) == ({}, {"LLM framework spans, but no model call": 1})


def test_our_own_traces_are_dropped_with_or_without_a_root(bench):
    bench.send(*rag_trace(root={INTERNAL_ATTRIBUTE: True}))
    bench.send(*rag_trace()[:2], resource={INTERNAL_ATTRIBUTE: True})
    counts = bench.wait(121)
    assert (counts.interactions, sum(counts.dropped.values())) == (0, 2)


def test_a_trace_that_never_ends_is_cut_and_its_later_spans_are_only_counted(bench, monkeypatch):
    monkeypatch.setattr(assembler, "MAX_TRACE_BYTES", 200_000)
    root = span(new_id())
    for _ in range(40):
        bench.send(*(span(root.trace_id, chat(), parent=root) for _ in range(100)))
        counts = bench.wait(5)
        assert bench.spool.assembler.fullness < 0.005
    counts = bench.wait(11)
    assert (counts.interactions, counts.spans) == (1, 4000)
    assert counts.late_spans > 3000


def test_one_request_with_26000_spans_of_one_trace(bench):
    root = span(new_id())
    bench.send(*(span(root.trace_id, chat(), parent=root) for _ in range(26_000)), root)
    assert bench.wait(11).unscored == {"the trace is over the size limit": 1}


def test_parents_that_form_a_loop(bench):
    one, other = (span(trace_id, chat()) for trace_id in [new_id()] * 2)
    one.parent_span_id, other.parent_span_id = other.span_id, one.span_id
    bench.send(one, other)
    assert bench.wait(121).interactions == 1


def test_a_store_that_fails_loses_nothing(bench, monkeypatch):
    bench.send(*rag_trace())
    bench.clock += 11
    with monkeypatch.context() as patch:
        patch.setattr(bench.hub.store, "save", lambda *_: bench.hub.store._database.query("oops"))
        bench.engine.round(time.time())
    assert "cannot use" in bench.engine.problem
    counts = bench.wait(1)
    assert (counts.interactions, counts.spans) == (1, 3)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.integers(0, 8), min_size=1), max_size=6), st.permutations(range(9)))
def test_any_order_and_any_repeats_give_the_same_result(bench, repeats, order):
    spans = [each for _ in range(3) for each in rag_trace()]
    before = bench.wait(0)
    for batch in [*repeats, order]:
        bench.send(*(spans[index] for index in batch))
    after = bench.wait(11)
    assert (after.interactions - before.interactions, after.spans - before.spans) == (3, 9)
    assert [len(bench.stored(root).calls) for root in spans[2::3]] == [1, 1, 1]
