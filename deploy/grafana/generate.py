"""Write the dashboards' JSON: python deploy/grafana/generate.py [FOLDER]

They query the sidecar's own metrics, so they work without the recording rules.
"""

import json
import sys
from pathlib import Path

import parts
from parts import Json, graph, quantile, rate, series, share, stat, table, variable

INSTANCE = 'instance=~"$instance"'
SLICE = 'dimension="$dimension", value=~"$value"'
SCORER = 'scorer="$scorer"'
FAILED, JUDGED = 'outcome="fail"', 'outcome=~"pass|fail"'
WINDOW = {
    "type": "custom",
    "name": "window",
    "description": "How much traffic each point sums. Little traffic needs a long window.",
    "query": "1m,5m,15m,1h,6h,1d",
    "current": {"text": "15m", "value": "15m"},
}


def open_alerts() -> Json:
    firing, same = f"({series('alert_firing')} == 1)", "on (job, instance, id)"
    told = f"{firing} * {same} group_left (summary, examples) {series('alert_info')}"
    made = table(
        "Open alerts",
        "What the drift watch has found. `sidescore status` tells more.",
        f"{told} or {same} {firing}",
        ["kind", "scorer", "slice", "summary", "examples", "page", "id"],
    )
    made["fieldConfig"]["defaults"]["noValue"] = "None"
    return made | {"gridPos": {"w": 24, "h": 6}}


def worst_slices() -> Json:
    made = table(
        "Worst slice of each scorer",
        "Over about the last hour. A slice may be worst because it is harder, with nothing wrong.",
        f"max by (scorer, dimension, value) ({series('worst_slice_failure_ratio')})",
        ["scorer", "dimension", "value"],
        "failure rate",
    )
    chosen = [f"var-{n}=${{__data.fields.{n}:percentencode}}" for n in ("scorer", "dimension")]
    kept = ["${datasource:queryparam}", "${job:queryparam}", "${__url_time_range}"]
    link = {"title": "Compare slices", "url": f"/d/sidescore-slices?{'&'.join(chosen + kept)}"}
    parts.override(made, "value", "links", [link])
    return made


def overview() -> Json:
    scores, period = "weighted_scores_total", "$__range"
    judged = rate(scores, JUDGED, by="scorer")
    dollars = f"sum(increase({series('cost_dollars_total')}[{period}]))"
    pages = series("alert_firing", 'page="true"')
    panels = [
        stat(
            "Open pages",
            "Alerts that call for action.",
            "none",
            f"sum({pages}) or 0 * sum({series('build_info')})",
            bad_from=1,
        ),
        stat(
            "Interactions",
            "In the time range.",
            "short",
            f"round(sum(increase({series('live_interactions_total')}[{period}])))",
        ),
        stat(
            "Unfaithful answers",
            "Of those that faithfulness could judge, weighted.",
            "percentunit",
            share(scores, FAILED, JUDGED, 'scorer="faithfulness"', over=period),
        ),
        stat(
            "Failed requests",
            "Of all interactions.",
            "percentunit",
            share(scores, FAILED, JUDGED, 'scorer="errors"', over=period),
        ),
        stat("Latency, p95", "End to end.", "s", quantile(0.95, "latency_seconds", over=period)),
        stat("Cost", "Of the interactions that have a price.", "currencyUSD", dollars),
        open_alerts(),
        graph(
            "Failure rate",
            "Of passes and failures, weighted. Skips and errors are left out.",
            "percentunit",
            {"{{scorer}}": share(scores, FAILED, JUDGED, by="scorer")},
        ),
        worst_slices(),
        graph(
            "Mean score",
            "From 0 to 1, weighted. Higher is better.",
            "none",
            {"{{scorer}}": f"{rate('weighted_score_values_total', by='scorer')} / {judged}"},
        ),
        graph(
            "Coverage",
            "The share of interactions with a verdict. Sampling and skips lower it.",
            "percentunit",
            {
                "{{scorer}}": f"{rate('scores_total', JUDGED, by='scorer')}"
                f" / scalar({rate('interactions_total')})"
            },
        ),
        graph(
            "Latency",
            "Each dot is a trace, if Prometheus stores exemplars.",
            "s",
            {f"p{q}": quantile(q / 100, "latency_seconds") for q in (50, 95, 99)}
            | {"first chunk, p95": quantile(0.95, "first_chunk_seconds")},
            exemplars=True,
        ),
        graph(
            "Traffic", "Interactions a second.", "reqps", {"all": rate("live_interactions_total")}
        ),
        graph(
            "Tokens a second",
            "Cached tokens are part of the input.",
            "short",
            {"{{direction}}": rate("tokens_total", by="direction")}
            | {"cached": rate("cached_tokens_total")},
        ),
        graph(
            "Cost an hour",
            "An unpriced model adds nothing here, and lowers the coverage of cost.",
            "currencyUSD",
            {"all": f"3600 * {rate('cost_dollars_total')}"},
        ),
    ]
    return parts.dashboard("overview", "Overview", [WINDOW], panels)


def slices() -> Json:
    scores, by = "slice_weighted_scores_total", "value"
    traffic = rate("slice_interactions_total", SLICE, by=by)
    judged = rate(scores, SLICE, SCORER, JUDGED, by=by)
    priced = rate(scores, SLICE, 'scorer="cost"', JUDGED, by=by)

    def each(title: str, about: str, unit: str, expr: str, *, exemplars: bool = False) -> Json:
        return graph(title, about, unit, {"{{value}}": expr}, exemplars=exemplars)

    panels = [
        open_alerts(),
        graph(
            "$scorer: failure rate",
            "Of passes and failures, weighted.",
            "percentunit",
            {
                "{{value}}": share(scores, FAILED, JUDGED, SLICE, SCORER, by=by),
                "all traffic": share("weighted_scores_total", FAILED, JUDGED, SCORER),
            },
        ),
        table(
            "Every scorer, in the time range",
            "The 50 highest failure rates. With little traffic, one may be high by chance.",
            f"topk(50, {share(scores, FAILED, JUDGED, SLICE, by='value, scorer', over='$__range')}"
            " > 0)",
            ["value", "scorer"],
            "failure rate",
        ),
        each(
            "$scorer: failures a second",
            "Each dot is a failed trace, if Prometheus stores exemplars.",
            "short",
            rate(scores, SLICE, SCORER, FAILED, by=by),
            exemplars=True,
        ),
        each(
            "$scorer: share without a verdict",
            "Skips and errors among the sampled. A retrieval outage shows here.",
            "percentunit",
            share(scores, 'outcome=~"skipped|error"', 'outcome!=""', SLICE, SCORER, by=by),
        ),
        each(
            "$scorer: mean score",
            "From 0 to 1, weighted. Latency, cost and errors have none.",
            "none",
            f"{rate('slice_weighted_score_values_total', SLICE, SCORER, by=by)} / {judged}",
        ),
        each("Traffic", "Interactions a second.", "reqps", traffic),
        each(
            "Failed requests",
            "Of the slice's interactions.",
            "percentunit",
            share(scores, FAILED, JUDGED, SLICE, 'scorer="errors"', by=by),
        ),
        each(
            "Latency, p95",
            "Estimated from buckets that double in width.",
            "s",
            quantile(0.95, "slice_latency_seconds", SLICE, by="value, le"),
        ),
        each(
            "Tokens an interaction",
            "Input and output.",
            "short",
            f"{rate('slice_tokens_total', SLICE, by=by)} / {traffic}",
        ),
        each(
            "Cost of 1,000 interactions",
            "Of those that have a price.",
            "currencyUSD",
            f"1000 * {rate('slice_cost_dollars_total', SLICE, by=by)} / {priced}",
        ),
    ]
    variables = [
        variable("scorer", series("weighted_scores_total"), first="faithfulness"),
        variable("dimension", series("slice_interactions_total"), first="model"),
        variable("value", series("slice_interactions_total", 'dimension="$dimension"'), many=True),
        WINDOW,
    ]
    return parts.dashboard("slices", "Slices", variables, panels)


def health() -> Json:
    def now(name: str) -> str:
        return series(name, INSTANCE)

    def flow(name: str, *matchers: str, by: str = "") -> str:
        return rate(f"{name}_total", INSTANCE, *matchers, by=by, over="$__rate_interval")

    def each(title: str, about: str, unit: str, expr: str) -> Json:
        return graph(title, about, unit, {"{{instance}}": expr})

    panels = [
        stat("Sidecars", "That answer a scrape.", "none", f"count({now('build_info')})"),
        stat(
            "Not storing",
            "Sidecars that have finished no round of work in two minutes.",
            "none",
            f"sum(time() - {now('last_round_timestamp_seconds')} > bool 120)",
            bad_from=1,
        ),
        stat(
            "Since the last trace",
            "On any sidecar.",
            "s",
            f"time() - max({now('last_trace_timestamp_seconds')} > 0)",
        ),
        stat(
            "Text scored, at most",
            "The lowest sampling ceiling.",
            "percentunit",
            f"min({now('sampling_ceiling_ratio')})",
        ),
        stat(
            "Store",
            "Of its limit. Near it, the oldest interactions go early.",
            "percentunit",
            f"max({now('store_bytes')} / {now('store_limit_bytes')})",
        ),
        stat(
            "Since the last start",
            "Of any sidecar.",
            "s",
            f"time() - max({now('process_start_time_seconds')})",
        ),
        graph(
            "Intake a second",
            "A late span came after its trace was scored.",
            "short",
            {
                name.replace("_", " "): flow(name)
                for name in ("spans", "interactions", "late_spans")
            },
        ),
        graph(
            "Turned away, a second",
            "Senders retry only `overloaded`.",
            "short",
            {
                f"{what.replace('_', ' ')}: {{{{reason}}}}": flow(f"rejected_{what}", by="reason")
                for what in ("requests", "spans", "kafka_records")
            },
        ),
        graph(
            "Traces not scored, a second",
            "`sidescore status` gives the remedy for each reason.",
            "short",
            {
                "text: {{reason}}": flow("unscored_interactions", by="reason"),
                "no interaction: {{reason}}": flow("dropped_traces", by="reason"),
            },
        ),
        graph(
            "Scores without a verdict, a second",
            "Skips and errors.",
            "short",
            {"{{scorer}}: {{reason}}": flow("unjudged_scores", by="scorer, reason")},
        ),
        each("Pending traces", "Taken in and not yet scored.", "short", now("pending_traces")),
        graph(
            "Load",
            "As the buffer fills the ceiling falls, and when it is full senders get 503.",
            "percentunit",
            {
                "{{instance}} buffer": now("buffer_fullness_ratio"),
                "{{instance}} sampling ceiling": now("sampling_ceiling_ratio"),
            },
        ),
        each("CPU", "Cores.", "none", flow("process_cpu_seconds", by="instance")),
        graph(
            "Memory and disk",
            "Resident memory, and the store.",
            "bytes",
            {
                "{{instance}} memory": now("process_resident_memory_bytes"),
                "{{instance}} store": now("store_bytes"),
            },
        ),
        each("Kafka lag", "Empty without Kafka.", "short", now("kafka_lag_records")),
        graph(
            "Webhook and events",
            "Empty unless they are configured.",
            "short",
            {
                "alerts waiting": f"sum({now('webhook_waiting_alerts')})",
                "events sent a second": flow("sent_events"),
                "events dropped a second": flow("dropped_events"),
            },
        ),
    ]
    instance = variable("instance", series("build_info"), many=True)
    return parts.dashboard("health", "Sidecar health", [instance], panels)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("dashboards")
    for build in (overview, slices, health):
        (folder / f"{build.__name__}.json").write_text(json.dumps(build(), indent=2) + "\n")
