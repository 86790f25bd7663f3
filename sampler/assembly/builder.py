"""Trace in, weighted Interaction out."""

import time
from enum import StrEnum

from sampler.assembly.calls import model_calls
from sampler.assembly.conversation import add_conversation
from sampler.assembly.trace import Trace
from sampler.interaction import Gap, Interaction, ModelCall
from sampler.redaction import Redactor
from sampler.sampling import Sampler, draw
from sampler.slices import Slicer
from sampler.step import Call, Kind, Step
from sampler.texts import rewrite_interaction

_REMEMBERED_CALLS = 50_000


class Dropped(StrEnum):
    """Why a trace is no interaction."""

    NO_MODEL_CALL = "no model call"
    INCOMPLETE = "LLM framework spans, but no model call"
    INTERNAL = "made by sidescore's own judges or replays"
    ECHO = "a second report of another trace's call"
    UNREADABLE = "its spans could not be assembled"
    FORGOTTEN = "erased by `sidescore forget`"


class Builder:
    def __init__(self, sampler: Sampler, slicer: Slicer, redactor: Redactor) -> None:
        self._sampler = sampler
        self._slicer = slicer
        self._redactor = redactor
        self._root_calls: dict[object, None] = {}

    def build(self, trace: Trace) -> Interaction | Dropped:
        steps = trace.steps.values()
        if any([step.internal for step in steps]):  # noqa: C419 - a list is quicker for a few
            return Dropped.INTERNAL
        calls = model_calls(trace)
        if not calls:
            started = any(step.kind is not Kind.PLAIN for step in steps)
            return Dropped.INCOMPLETE if started else Dropped.NO_MODEL_CALL
        root = trace.root
        if root and root.call and self._is_echo(trace, root, root.call):
            return Dropped.ECHO
        answering, call = _answering(calls, root)
        interaction = _outline(trace, root, calls, answering, call)
        self._slicer.add_model(interaction, call.requested_model)
        probability = self._sampler.probability(trace.ceiling, interaction.slices)
        if draw(trace.id) >= probability:
            interaction.gap = Gap.NOT_SAMPLED
            return interaction
        interaction.weight = 1 / probability
        contents = [step.content for step in steps if step.content]
        if trace.too_large or any(content.lost for content in contents):
            interaction.gap = Gap.TOO_LARGE if trace.too_large else Gap.REDACTION_FAILED
            return interaction
        add_conversation(interaction, trace, [step for step, _ in calls], answering)
        if learned := set().union(*(content.learned for content in contents)):
            rewrite_interaction(interaction, lambda text: self._redactor.sweep(text, learned))
        self._slicer.add_text(interaction)
        return interaction

    def _is_echo(self, trace: Trace, root: Step, call: Call) -> bool:
        """An echo closes after its twin. A failed call has no id, so it goes by model and time."""
        second = root.end // 1_000_000_000
        failed = [(call.requested_model, second + offset) for offset in (0, 1)]
        keys = [call.response_id] if call.response_id else failed if root.error is not None else []
        if trace.is_echo:
            return any(key in self._root_calls for key in keys)
        if keys:
            if len(self._root_calls) >= _REMEMBERED_CALLS:
                self._root_calls = dict.fromkeys(list(self._root_calls)[_REMEMBERED_CALLS // 2 :])
            self._root_calls[keys[0]] = None
        return False


def _answering(calls: list[tuple[Step, Call]], root: Step | None) -> tuple[Step, Call]:
    """The last call, unless the app returned an earlier one's reply: a guardrail may follow it."""
    if len(calls) > 1 and root and root.content and (answer := root.content.answer):
        for step, call in reversed(calls):
            if step.content and step.content.reply and step.content.reply.text == answer:
                return step, call
    return calls[-1]


def _outline(
    trace: Trace, root: Step | None, calls: list[tuple[Step, Call]], answering: Step, call: Call
) -> Interaction:
    """All that is known of a trace whether or not it was sampled."""
    steps = trace.steps.values()
    start = root.start if root else min(step.start for step in steps)
    end = max(root.end, answering.end) if root else max(step.end for step in steps)
    error = answering.error if answering.error is not None or not root else root.error
    interaction = Interaction(
        trace.id,
        start / 1e9 or time.time(),
        (answering.parent if answering.kind is Kind.LOG else answering.id).hex(),
        model=call.usage.model,
        seconds=(end - start) / 1e9 if 0 < start <= end and not trace.too_large else call.seconds,
        first_chunk_seconds=call.first_chunk_seconds,
        finish_reason=call.finish_reason,
        error=error is not None,
        error_message=error or None,
    )
    for step, each in calls:
        usage = each.usage
        usage.failed = step.error is not None
        if each.failed_attempts:
            attempt = ModelCall(usage.model, usage.provider, failed=True)
            interaction.calls += [attempt] * each.failed_attempts
        interaction.calls.append(usage)
    # Later ones win, so the answering call's own service and prompt come before the root's.
    for step in (*steps, root or answering, answering):
        if step.slices:
            interaction.slices.update(step.slices)
    for step in (*steps, root or answering):
        interaction.session_id = step.session_id or interaction.session_id
        interaction.user_id = step.user_id or interaction.user_id
    return interaction
