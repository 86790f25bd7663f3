import random

import pytest

from sampler.assembly.trace import Trace
from sampler.intake.otlp import decode
from sampler.sampling import Sampler, SamplingSettings, draw
from sampler.step import encode_fragment
from sidescore.config import Config
from sidescore.pipeline import Pipeline
from tests.harness.traffic import DOCUMENT, FAITHFUL, chat, rag_trace, request, span


def _pipeline(**sampling):
    return Pipeline(Config(sampling=sampling, slices={"tenant": "tenant.id"}), b"secret")


def _admit(pipeline, spans):
    return pipeline.door.admit(decode(request(spans), "traces", json=False)).fragments


def _finish(pipeline, *fragments):
    return pipeline.finish(Trace.of(fragments[0].trace_id, fragments)).scored


def test_the_draw_is_independent_of_the_apps_own_ratio_sampler():
    """That sampler keeps the ids whose low bits are small."""
    ids = random.Random(1)
    kept = [f"{ids.getrandbits(64):016x}{ids.getrandbits(57):016x}" for _ in range(5000)]
    assert sum(draw(each) < 0.1 for each in kept) == pytest.approx(500, rel=0.15)


def test_weights_recover_each_slices_traffic_and_the_rest_keep_latency_and_cost():
    pipeline = _pipeline(rate=0.1, slices={"tenant": {"small": 1, "muted": 0}})
    traffic = {"large": 2000, "small": 40, "muted": 40}
    traces = [
        rag_trace(root={"tenant.id": t}) for t, count in traffic.items() for _ in range(count)
    ]
    weights = {tenant: [] for tenant in traffic}
    for fragment in _admit(pipeline, [each for trace in traces for each in trace]):
        scored = _finish(pipeline, fragment)
        assert scored.scores["latency"].weight == scored.scores["cost"].weight == 1
        if "tone" in scored.scores:
            weights[scored.interaction.slices["tenant"]].append(scored.scores["tone"].weight)
        else:
            assert scored.interaction.output is None
    assert (set(weights["large"]), weights["small"], weights["muted"]) == ({10}, [1] * 40, [])
    assert sum(weights["large"]) == pytest.approx(2000, rel=0.2)


def test_text_above_the_ceiling_is_never_kept():
    fragments = _admit(_pipeline(rate=0.2), [each for _ in range(100) for each in rag_trace()])
    with_text = {f.trace_id for f in fragments if DOCUMENT.encode() in encode_fragment(f)}
    assert with_text == {f.trace_id for f in fragments if draw(f.trace_id) < 0.2}


@pytest.mark.parametrize("ceilings", [(1, 0.5), (0.5, 1)])
def test_a_trace_is_scored_whole_or_not_at_all_when_the_ceiling_moves(ceilings):
    pipeline, sampled = _pipeline(), 0
    for trace in (rag_trace() for _ in range(60)):
        fragments = []
        for pipeline.sampler.ceiling, part in zip(ceilings, (trace[:1], trace[1:]), strict=True):
            fragments += _admit(pipeline, part)
        interaction = _finish(pipeline, *fragments).interaction
        if interaction.sampled:
            sampled += 1
            assert (interaction.context, interaction.weight) == ([DOCUMENT], 2)
    assert 15 < sampled < 45


def test_a_trace_is_in_the_same_slices_whether_or_not_it_is_sampled():
    pipeline, seen = _pipeline(rate=0.5), set()
    for _ in range(20):
        *steps, root = rag_trace(
            root={"openinference.span.kind": "CHAIN", "output.value": FAITHFUL}
        )
        guard = chat(answer="SAFE", model="guard", tokens=(130, 1))
        steps.append(span(root.trace_id, guard, parent=root, at=(1, 2)))
        interaction = _finish(pipeline, *_admit(pipeline, [*steps, root])).interaction
        seen.add((interaction.sampled, interaction.slices["model"]))
    assert seen == {(True, "gpt-4o-mini"), (False, "gpt-4o-mini")}


def test_a_raw_checks_verdict_is_redacted_too():
    pipeline = _pipeline()
    pipeline.door.raw_checks = {"careless": lambda reply, tools: f"bad value in {reply.text}"}
    (fragment,) = _admit(pipeline, rag_trace(answer="Write to jo@example.com."))
    assert b"bad value in Write to [EMAIL_" in encode_fragment(fragment)


def _ceilings(sampler, cores_at_full_rate, seconds):
    for _ in range(seconds):
        sampler.adapt(1, 0.05 + cores_at_full_rate * sampler.ceiling, fullness=0)
        yield sampler.ceiling


def test_auto_keeps_everything_through_a_burst_then_holds_the_budget_and_recovers():
    sampler = Sampler(SamplingSettings())
    assert set(_ceilings(sampler, 0.4, 600)) == set(_ceilings(sampler, 2, 10)) == {1}
    *_, steady = _ceilings(sampler, 3, 200)
    assert 0.05 + 3 * steady == pytest.approx(0.5, rel=0.05)
    assert list(_ceilings(sampler, 0.1, 120))[-1] == 1


def test_a_fixed_rate_ignores_the_cpu_but_falls_as_the_buffer_fills():
    sampler = Sampler(SamplingSettings(rate=0.5))
    assert set(_ceilings(sampler, 3, 200)) == {0.5}
    sampler.adapt(1, 1, fullness=0.75)
    assert sampler.ceiling == 0.25
