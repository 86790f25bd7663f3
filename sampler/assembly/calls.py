"""The model calls that really happened. Libraries report one call on up to three spans."""

from collections import defaultdict
from typing import TypeVar

from msgspec import Struct

from sampler.assembly.trace import Trace
from sampler.slices import undated
from sampler.step import Call, Content, Kind, Step

_MAX_COMPARED = 300
_CLOCK_SLACK_NS = 2_000_000

Reported = tuple[Step, Call]
Record = TypeVar("Record", bound=Struct)


def model_calls(trace: Trace) -> list[Reported]:
    """One step a call, holding all that its spans and log records say, in the order they ended."""
    calls = [(step, step.call) for step in trace.steps.values() if step.call]
    if logs := [step for step, _ in calls if step.kind is Kind.LOG]:
        calls = [each for each in calls if each[0].kind is not Kind.LOG]
        calls += _join_logs(trace, calls, logs)
    if len(calls) > 1:
        calls = _without_wrappers(trace, sorted(calls, key=lambda c: (c[0].end, -c[0].start)))
    return calls


def _join_logs(trace: Trace, calls: list[Reported], logs: list[Step]) -> list[Reported]:
    """Add each record to its call's span, and return those that are a call with no span."""
    joined: dict[object, Step] = {}
    for log in sorted(logs, key=lambda step: step.start):
        first = joined.setdefault((log.parent, log.call and log.call.response_id), log)
        if first is not log:
            if first.content and log.content and not first.content.reply:
                first.content.prompt += log.content.prompt
            fill(first, log)
            first.end = log.end
    # OpenLIT files a stream's record under the span above the call.
    owners: dict[object, Step] = {step.parent: step for step, _ in calls}
    owners |= {step.id: step for step, _ in calls}
    owners |= {call.response_id: step for step, call in calls if call.response_id}
    alone = []
    for log, call in ((log, log.call) for log in joined.values() if log.call):
        span = trace.steps.get(log.parent)
        if owner := owners.get(call.response_id) or owners.get(log.parent):
            fill(owner, log)
        elif (span is None or span.kind is Kind.PLAIN) and _got_an_answer(call):
            alone.append((log, call))
    return alone


def _got_an_answer(call: Call) -> bool:
    return bool(call.finish_reason or call.usage.output_tokens)


def _without_wrappers(trace: Trace, calls: list[Reported]) -> list[Reported]:
    """Fold each span that wraps other calls into the one that it describes."""
    comparable = len(calls) <= _MAX_COMPARED and len({call.scope for _, call in calls}) > 1
    wrappers: dict[bytes, bytes] = {}
    for index, (step, call) in enumerate(calls):
        wrapper = _enclosing_call(trace, step)
        if wrapper is None and comparable:
            twins = (s for s, c in calls[index + 1 :] if _same_call(step, call, s, c))
            wrapper = next(twins, None)
        if wrapper:
            wrappers[step.id] = wrapper.id
    wrapping = set(wrappers.values())
    real = [(step, call) for step, call in calls if step.id not in wrapping]
    wrapped: dict[bytes, list[Reported]] = defaultdict(list)
    for step, call in real:
        seen = {step.id}
        outer = wrappers.get(step.id)
        while outer and outer not in seen:
            wrapped[outer].append((step, call))
            seen.add(outer)
            outer = wrappers.get(outer)
    for outer, inner in wrapped.items():
        wrapper = trace.steps[outer]
        its_id = wrapper.call and wrapper.call.response_id
        same = (step for step, call in inner if its_id and call.response_id == its_id)
        described = next(same, None)
        # A wrapper of several calls holds their sum, or the counts of another one.
        fill(described or inner[-1][0], wrapper, counts=bool(described) or len(inner) == 1)
    return real or calls[-1:]


def _enclosing_call(trace: Trace, step: Step) -> Step | None:
    """A call that a tool makes is its own, even where the tool's span is under a model's."""
    for _ in range(100):  # parents can form a loop
        parent = trace.steps.get(step.parent)
        if parent is None or parent.kind is Kind.TOOL:
            return None
        if parent.kind is Kind.MODEL:
            return parent
        step = parent
    return None


def _same_call(inner: Step, call: Call, outer: Step, other: Call) -> bool:
    """Two libraries can each trace a call without either span being the other's child."""
    if call.scope == other.scope or outer.parent == inner.id:
        return False
    if call.response_id and call.response_id == other.response_id:
        return True
    tokens = {call.usage.input_tokens, other.usage.input_tokens} - {None}
    models = {undated(m.rpartition("/")[2]) for m in (call.usage.model, other.usage.model) if m}
    return outer.start - _CLOCK_SLACK_NS <= inner.start and len(tokens) < 2 and len(models) < 2


def fill(step: Step, other: Step, *, counts: bool = True) -> None:
    """Give a step what it lacks and another report of the same call has."""
    if step.call and other.call:
        if step.error is None and not _got_an_answer(step.call):
            step.error = other.error
        elif step.error == "":
            step.error = other.error or ""
        step.call.failed_attempts = max(step.call.failed_attempts, other.call.failed_attempts)
        _fill_unset(step.call, other.call)
        _fill_unset(step.call.usage, other.call.usage, None if counts else ("model", "provider"))
    if other.slices:
        step.slices = other.slices | (step.slices or {})
    if step.content and other.content:
        _fill_content(step.content, other.content)
    step.content = step.content or other.content


def _fill_unset(record: Record, other: Record, names: tuple[str, ...] | None = None) -> None:
    for name in names or record.__struct_fields__:
        if getattr(record, name) is None:
            setattr(record, name, getattr(other, name))


def _fill_content(content: Content, other: Content) -> None:
    if not content.prompt:
        content.prompt = other.prompt
        content.cut |= other.cut - {"output"}
    if content.reply is None:
        content.reply, content.faults = other.reply, other.faults
        content.cut |= other.cut & {"output"}
    content.documents = content.documents or other.documents
