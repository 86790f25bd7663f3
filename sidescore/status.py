"""The sidecar's state in plain words, with what to do about each problem."""

import time
from collections.abc import Iterator, Mapping
from textwrap import shorten

from exporters.golden.cases import Case
from sampler.assembly.builder import Dropped
from sampler.door import NO_IDS, UNREADABLE
from sampler.interaction import Gap
from sidescore.desk import Fate, Live, Status
from sidescore.lines import timestamp

_REMEDIES: dict[str, str] = {
    Gap.NO_TEXT: (
        "turn on content capture with OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY "
        "(`true` in older releases), and export logs too if your library puts the text there; "
        "or map your own attributes under `attributes`"
    ),
    Gap.NOT_SAMPLED: "raise sampling.rate, or sampling.cpu_budget if the rate is auto",
    Gap.NO_ANSWER: (
        "the last model call only asked for a tool, or its reply was not recorded; if steps take "
        "minutes, raise assembly.rootless_seconds"
    ),
    Gap.CUT: "raise the app's OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT, or its limit on their length",
    Gap.TOO_LARGE: "give each request a trace of its own",
    Dropped.NO_MODEL_CALL: (
        "if these should have one, instrument the LLM client, or map your own attributes under "
        "`attributes`"
    ),
    Dropped.INCOMPLETE: "the app abandoned a stream, or its LLM client is not instrumented",
    NO_IDS: "logs go to /v1/logs, and need a span to belong to",
    UNREADABLE: "logs go to /v1/logs, and values may be nested about 45 deep",
    "too large": "send smaller batches, or raise server.max_request_mib",
    "unauthorized": "send server.intake_token as `Authorization: Bearer TOKEN`",
    "overloaded": "senders retry these; if it goes on, lower sampling.rate",
    "unwritable": "senders retry these; make room on the data folder's disk",
    "undecodable": "send OTLP, as protobuf or JSON",
}
_LATE = "if they hold context or answers, raise assembly.quiet_seconds"


def describe(status: Status, *, every_slice: bool = False) -> Iterator[str]:
    yield from _running(status.live)
    if status.spans or status.pending:
        yield from _traffic(status)
    else:
        address = status.live.http if status.live else "127.0.0.1:4318"
        yield ""
        yield "No trace has come in yet."
        yield "Set these for your app:"
        yield f"  OTEL_EXPORTER_OTLP_ENDPOINT=http://{address}"
        yield "  OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf"
    for what, reasons in status.rejected.items():
        yield from _section(f"Turned away, {what}:", reasons)
    if status.interactions:
        yield from _scores(status)
        yield from _judges(status, every_slice)
        yield ""
        yield "Alerts:" if status.alerts else "No open alert."
        yield from (f"  {alert.id}  {alert.summary}" for alert in status.alerts)
        yield from status.drift.lines(every_slice=every_slice)
        waiting, accepted = status.cases.get("candidate", 0), status.cases.get("accepted", 0)
        yield ""
        yield f"Golden cases: {accepted:,} accepted, {waiting:,} in `sidescore golden list`."


def describe_fate(trace_id: str, fate: Fate) -> Iterator[str]:
    if fate.scored:
        interaction = fate.scored.interaction
        slices = ", ".join(f"{name}={value}" for name, value in interaction.slices.items())
        yield f"Trace {trace_id}, {timestamp(interaction.time)}: {slices}"
        if interaction.gap:
            yield f"Its text was not scored: {_with_remedy(interaction.gap)}."
        for name, score in fate.scored.scores.items():
            value = "" if score.value is None else f"{score.value:.3g}"
            yield f"  {name:<18} {score.outcome:<8} {value:<9} {score.reason or ''}".rstrip()
        for name, waits in fate.judges.items():
            if name not in fate.scored.scores:
                yield f"  {name:<18} {'waiting' if waits else 'not chosen'} for its judge"
        for label in fate.labels:
            yield f"{label.labeller} labelled {label.scorer} {'pass' if label.passed else 'fail'}."
    elif fate.dropped:
        yield f"Trace {trace_id} is no interaction: {_with_remedy(fate.dropped)}."
    elif fate.closed:
        yield f"Trace {trace_id} was scored, and has since expired or been erased."
    elif fate.pending:
        yield f"Trace {trace_id} has come in, and is scored once it has gone quiet."
    else:
        yield f"No span of trace {trace_id} has come in. The app's sampler may have left it out."


def describe_case(case: Case) -> Iterator[str]:
    interaction = case.scored.interaction
    yield f"{case.id}  failed {case.scorer}" + (f", {case.count:,} times" if case.count > 1 else "")
    why = case.scored.scores[case.scorer].reason
    for title, text in (("Asked", interaction.input), ("Answer", interaction.output), ("Why", why)):
        yield f"  {title + ':':<8}{shorten((text or '')[:1000], 200, placeholder=' ...')}"
    yield ""


def _running(live: Live | None) -> Iterator[str]:
    if live is None:
        yield "The sidecar is not running."
        return
    yield f"The sidecar is taking OTLP on http://{live.http} and gRPC {live.grpc}."
    if kafka := live.kafka:
        reading = f"reading {kafka.partitions:,} partitions, {kafka.lag:,} records behind"
        yield f"Kafka: {kafka.problem or reading}."
    if live.sampling_ceiling < 1:
        yield f"It is scoring the text of at most {live.sampling_ceiling:.1%} of traces."
    yield from (f"{problem}." for problem in live.problems)


def _traffic(status: Status) -> Iterator[str]:
    yield ""
    last = f", the last {_ago(status.last_arrival)}" if status.last_arrival else ""
    yield f"Came in: {status.spans:,} spans, making {status.interactions:,} interactions{last}."
    if status.pending:
        yield f"Waiting for their last spans, or for the scorers: {status.pending:,} traces."
    late = f"Spans that came late, after their trace was scored: {status.late_spans:,}"
    yield f"{late} ({_LATE})." if status.late_spans else f"{late}."
    if status.interactions:
        scored = status.interactions - sum(status.unscored.values())
        yield f"Text scored: {scored:,} interactions ({scored / status.interactions:.0%})."
    yield from _section("Text not scored:", status.unscored)
    yield from _section("Traces that are no interaction:", status.dropped)


def _scores(status: Status) -> Iterator[str]:
    """Counts are of the sample, so only the share that got a verdict is shown as a rate."""
    outcomes = ("pass", "fail", "skipped", "error")
    yield ""
    yield f"{'Scorer':<18}" + "".join(f"{name:>10}" for name in (*outcomes, "coverage"))
    for scorer, counts in status.scores.items():
        row = [counts.get(outcome, 0) for outcome in outcomes]
        coverage = (row[0] + row[1]) / status.interactions
        yield f"{scorer:<18}" + "".join(f"{count:>10,}" for count in row) + f"{coverage:>10.0%}"
    own_reasons = {
        f"{scorer}: {reason}": count
        for scorer, reasons in status.reasons.items()
        for reason, count in reasons.items()
        if reason not in status.unscored
    }
    yield from _section("No verdict:", own_reasons)


def _judges(status: Status, every_slice: bool) -> Iterator[str]:
    lines = list(status.judging.lines(every_slice=every_slice)) if status.judging else []
    for scorer, calibration in status.calibrations.items():
        lines.append(f"{scorer} against people, {_ago(calibration.time)}: {calibration.agreement}.")
    if lines:
        yield from ("", *lines)


def _section(title: str, counts: Mapping[str, int]) -> Iterator[str]:
    if counts:
        yield from ("", title)
        for reason, count in sorted(counts.items(), key=lambda item: -item[1]):
            yield f"{count:>9,}  {_with_remedy(reason)}"


def _with_remedy(reason: str) -> str:
    return f"{reason}: {_REMEDIES[reason]}" if reason in _REMEDIES else reason


def _ago(moment: float) -> str:
    seconds = max(0.0, time.time() - moment)
    units = ((86_400, "days"), (3600, "hours"), (60, "minutes"))
    size, unit = next(((s, u) for s, u in units if seconds >= 2 * s), (1, "s"))
    return f"{seconds / size:.0f} {unit} ago"
