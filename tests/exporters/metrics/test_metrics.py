import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from prometheus_client import parser
from prometheus_client.openmetrics import parser as openmetrics_parser

from exporters.drift.alert import Alert
from exporters.metrics.alerts import RESOLVED_SECONDS
from exporters.metrics.metrics import Health, Metrics
from exporters.store.counts import Counts
from exporters.totals import SliceCap, by_slice
from sampler.interaction import Interaction, ModelCall
from scorers.score import Score, Scored

OPENMETRICS = "application/openmetrics-text;version=1.0.0,text/plain;version=0.0.4;q=0.5"
PASS, FAIL = Score("pass", 1.0), Score("fail", 0.0)
PAGE = Alert(
    id="7f",
    kind="score_drop",
    state="firing",
    page=True,
    scorer="tone",
    slice={"route": "/a", "model": "m"},
    time=20,
    began=10,
    examples=["t1", "t2"],
    summary="Tone fell.",
)


class Fed:
    """Metrics that are fed as the hub feeds them, and read as Prometheus reads them."""

    def __init__(self, max_values=200, **health):
        self.now = 1e9
        self.metrics = Metrics(lambda: self.now)
        self.metrics.health = Health(**health)
        self._cap = SliceCap(max_values)

    def feed(self, *batch):
        self.metrics.observe(*by_slice(batch, self._cap, self.now))
        return self

    def samples(self, accept=OPENMETRICS):
        body, content_type = self.metrics.render(accept)
        reader = openmetrics_parser if "openmetrics" in content_type else parser
        families = reader.text_string_to_metric_families(body.decode())
        return [sample for family in families for sample in family.samples]

    def find(self, name, **labels):
        named = (each for each in self.samples() if each.name == f"sidescore_{name}")
        return [each for each in named if labels.items() <= each.labels.items()]

    def value(self, name, **labels):
        (sample,) = self.find(name, **labels)
        return sample.value

    def by(self, label, name, **labels):
        return {each.labels[label]: each.value for each in self.find(name, **labels)}


def scored(route="/a", trace_id="ab", seconds=None, calls=(), first=None, **scores):
    slices = {"service": "shop", "route": route}
    interaction = Interaction(
        trace_id, 0, slices=slices, seconds=seconds, calls=list(calls), first_chunk_seconds=first
    )
    return Scored(interaction, scores)


def test_known_series_start_at_zero():
    fed = Fed(scorers={"tone": "tone"})
    zeros = {"pass": 0, "fail": 0, "skipped": 0, "error": 0}
    assert fed.by("outcome", "scores_total", scorer="tone") == zeros
    assert fed.by("outcome", "weighted_scores_total", scorer="tone") == zeros
    assert fed.value("rejected_requests_total", reason="overloaded") == 0
    assert fed.value("unscored_interactions_total", reason="not sampled") == 0
    assert fed.value("open_alerts", kind="score_drop") == 0

    fed.feed(scored(errors=PASS))  # not sampled, so tone has not seen this slice yet
    assert fed.value("slice_weighted_scores_total", value="/a", scorer="tone", outcome="fail") == 0


def test_all_time_counts_are_shown_as_they_are():
    counts = Counts(
        interactions=9,
        scores={"retired": {"fail": 4, "skipped": 2}},
        reasons={"retired": {"no context": 2}},
        rejected={"Kafka records": {"undecodable": 3}},
    )
    fed = Fed(counts=counts, kafka_lag=12)
    assert fed.value("interactions_total") == 9
    assert fed.value("scores_total", scorer="retired", outcome="fail") == 4
    assert fed.value("unjudged_scores_total", scorer="retired", reason="no context") == 2
    assert fed.value("rejected_kafka_records_total", reason="undecodable") == 3
    assert fed.value("kafka_lag_records") == 12
    assert not Fed().find("kafka_lag_records")


def test_scores_are_weighted_and_unknown_is_not_zero():
    fed = Fed().feed(
        scored(tone=Score("pass", 0.75, weight=10, version="1")),
        scored(tone=Score("pass", 0.5, weight=2, version="2")),
        scored(tone=Score("fail", 0.25, weight=4)),
        scored("/b", tone=Score("skipped", weight=5)),
        scored("/b", tone=Score("error", weight=3)),
    )
    weights = fed.by("outcome", "weighted_scores_total")
    assert weights == {"pass": 12, "fail": 4, "skipped": 5, "error": 3}
    assert fed.by("value", "slice_weighted_scores_total", outcome="error") == {"shop": 3, "/b": 3}
    assert fed.value("weighted_score_values_total") == 7.5 + 1 + 1


def test_tokens_cost_and_latency():
    calls = [ModelCall(input_tokens=100, cached_input_tokens=40, output_tokens=7), ModelCall()]
    fed = Fed(scorers={"slow": "latency"}).feed(
        scored(seconds=1, first=0.3, calls=calls * 2, cost=Score("pass", 0.5), slow=PASS),
        scored(seconds=300, cost=Score("fail", 2.0)),
        scored("/b", seconds=None, cost=Score("skipped")),
        scored("/b", seconds=-1),
        scored("/b", seconds=math.nan),
    )
    assert fed.by("direction", "slice_tokens_total", value="/a") == {"input": 200, "output": 14}
    assert (fed.value("live_interactions_total"), fed.value("cached_tokens_total")) == (5, 80)
    assert fed.by("value", "slice_cost_dollars_total") == {"shop": 2.5, "/a": 2.5, "/b": 0}
    buckets = fed.by("le", "slice_latency_seconds_bucket", value="shop")
    assert [buckets[bound] for bound in ("0.5", "1.0", "64.0", "+Inf")] == [0, 1, 1, 2]
    assert (fed.value("latency_seconds_sum"), fed.value("latency_seconds_count")) == (301, 2)
    assert fed.value("first_chunk_seconds_sum") == 0.3
    assert not fed.find("weighted_score_values_total"), "seconds and dollars are not scores"


def test_exemplars_lead_to_the_latest_failure_and_to_slow_traces():
    fed = Fed(max_values=2).feed(
        scored("/a", "01", tone=FAIL),
        scored("/a", "02", tone=FAIL, seconds=40),
        scored("/b", "03", tone=PASS),
        scored("/c", "04", tone=FAIL),
    )
    fed.feed(scored("/a", "05", tone=PASS))

    def traces(label, name):
        with_one = (each for each in fed.find(name) if each.exemplar)
        return {each.labels[label]: each.exemplar.labels["trace_id"] for each in with_one}

    assert traces("value", "slice_weighted_scores_total") == {
        "shop": "04",
        "/a": "02",
        "other": "04",
    }
    assert traces("outcome", "weighted_scores_total") == {"fail": "04"}
    assert traces("le", "latency_seconds_bucket") == {"48.0": "02"}
    assert b"trace_id" not in fed.metrics.render("")[0]


def test_a_forgotten_slice_vanishes_and_the_others_keep_their_counts():
    fed = Fed().feed(scored("/a", tone=FAIL), *[scored("/b", seconds=2, tone=FAIL)] * 2)
    fed.metrics.forget([("route", "/a"), ("route", "/never")])
    assert b'"/a"' not in fed.metrics.render(OPENMETRICS)[0]
    fed.feed(scored("/c", tone=PASS))
    failed = fed.by("value", "slice_weighted_scores_total", outcome="fail")
    assert failed == {"shop": 3, "/b": 2, "/c": 0}
    assert fed.by("value", "slice_latency_seconds_sum") == {"shop": 4, "/b": 4, "/c": 0}


def traffic(route, failed, passed):
    return [scored(route, tone=FAIL)] * failed + [scored(route, tone=PASS)] * passed


def test_the_worst_slice_is_neither_a_lucky_one_nor_an_old_one():
    name = "worst_slice_failure_ratio"
    fed = Fed().feed(*traffic("/bad", 300, 700), *traffic("/tiny", 4, 7), *traffic("/one", 1, 0))
    assert fed.by("value", name) == {"/bad": pytest.approx(0.3)}
    fed.now += 6 * 3600
    assert not fed.find(name)
    fed.feed(*traffic("/bad", 0, 500), *traffic("/new", 50, 450))
    assert fed.by("value", name) == {"/new": pytest.approx(0.1)}


def test_no_slice_is_worst_when_nothing_fails_or_there_is_only_one():
    for batch in (traffic("/a", 0, 50) + traffic("/b", 0, 50), traffic("/a", 50, 50)):
        assert not Fed().feed(*batch).find("worst_slice_failure_ratio")


def test_an_alert_is_one_then_zero_then_gone():
    fed = Fed(alerts=[PAGE])
    labels = {"id": "7f", "scorer": "tone", "slice": "route=/a,model=m", "page": "true"}
    assert fed.value("alert_firing", **labels) == fed.value("open_alerts", kind="score_drop") == 1
    assert fed.value("alert_info", id="7f", summary="Tone fell.", examples="t1 t2") == 1
    assert fed.value("alert_start_timestamp_seconds") == 10
    fed.now += 2 * RESOLVED_SECONDS
    assert fed.value("alert_firing") == 1
    fed.metrics.health = Health()
    assert fed.value("alert_firing", **labels) == fed.value("open_alerts", kind="score_drop") == 0
    fed.now += RESOLVED_SECONDS
    assert not fed.find("alert_firing") + fed.find("alert_info")


def test_information_quotes_nobody_and_may_become_a_page():
    fed = Fed(alerts=[replace(PAGE, page=False, summary="People ask: is my rash serious?")])
    assert b"rash" not in fed.metrics.render("")[0]
    fed.metrics.health = Health(alerts=[PAGE])
    assert fed.by("page", "alert_firing") == {"false": 0, "true": 1}
    assert fed.by("summary", "alert_info") == {"Tone fell.": 1}


def test_a_scrape_is_whole_while_slices_come_and_go():
    fed = Fed()

    def churn():
        for number in range(500):
            fed.feed(scored(f"/{number % 9}", seconds=1, tone=FAIL))
            fed.metrics.forget([("route", f"/{number % 7}")])

    with ThreadPoolExecutor() as pool:
        feeding = pool.submit(churn)
        while not feeding.done():
            shop = {s.name: s.value for s in fed.samples("") if s.labels.get("value") == "shop"}
            count = shop.get("sidescore_slice_latency_seconds_count")
            assert count == shop.get("sidescore_slice_interactions_total")
        feeding.result()
    assert fed.value("weighted_scores_total", outcome="fail") == 500


LABELS = st.text('ab"\\\n{},=#% é', min_size=1, max_size=6) | st.just('"} 1\nsidescore_fake{a="')
SCORES = st.builds(Score, st.sampled_from(["pass", "fail", "skipped"]), weight=st.integers(1, 9))
SCORED = st.builds(
    lambda route, scores: scored(route, **scores),
    LABELS,
    st.dictionaries(st.sampled_from(["tone", "format", "my.own-2"]), SCORES),
)


@given(st.lists(st.lists(SCORED, max_size=4), max_size=3), st.sampled_from(["", OPENMETRICS]))
def test_any_batches_with_any_labels_add_up(batches, accept):
    fed, expected = Fed(), Counter()
    for batch in batches:
        fed.feed(*batch)
        for each in batch:
            for name, score in each.scores.items():
                expected[each.interaction.slices["route"], name, score.outcome] += score.weight
    shown = {
        (s.labels["value"], s.labels["scorer"], s.labels["outcome"]): s.value
        for s in fed.samples(accept)
        if s.name == "sidescore_slice_weighted_scores_total" and s.labels["dimension"] == "route"
    }
    assert +Counter(shown) == expected
