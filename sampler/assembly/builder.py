"""Trace in, weighted Interaction out."""

import time
from enum import StrEnum

from sampler.assembly.calls import Reported, model_calls
from sampler.assembly.conversation import add_conversation
from sampler.assembly.echoes import Echoes
from sampler.assembly.trace import Trace
from sampler.interaction import Gap, Interaction, ModelCall
from sampler.redaction import Redactor
from sampler.sampling import Sampler, draw
from sampler.slices import Slicer
from sampler.step import Call, Kind, Step
from sampler.texts import rewrite_interaction

_OF_THE_CALL = ("service", "environment", "version", "prompt")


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
        self.echoes = Echoes()

    def build(self, trace: Trace) -> Interaction | Dropped:
        steps = trace.steps.values()
        if any([step.internal for step in steps]):  # noqa: C419 - a list is quicker for a few
            return Dropped.INTERNAL
        calls = model_calls(trace)
        if not calls:
            started = any(step.kind is not Kind.PLAIN for step in steps)
            return Dropped.INCOMPLETE if started else Dropped.NO_MODEL_CALL
        root = trace.root
        if root and root.call:
            if not trace.is_echo:
                self.echoes.complete(root, root.call)
            elif self.echoes.has_twin(root, root.call):
                return Dropped.ECHO
        main, call = _main_call(calls)
        interaction = _outline(trace, root, calls, main, call)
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
        add_conversation(interaction, trace, calls)
        if learned := set().union(*(content.learned for content in contents)):
            rewrite_interaction(interaction, lambda text: self._redactor.sweep(text, learned))
        self._slicer.add_text(interaction)
        return interaction


def _main_call(calls: list[Reported]) -> Reported:
    """The last if it failed. Else the one that said the most, so no guardrail or query rewriter.

    It goes by no text, so that a trace falls in the same slices whether or not it is sampled.
    """
    if len(calls) == 1 or calls[-1][0].error is not None:
        return calls[-1]
    answers = [each for each in calls if each[1].finish_reason != "tool_calls"] or calls
    if answers[-1][1].usage.output_tokens is None:
        return answers[-1]
    return max(reversed(answers), key=lambda each: each[1].usage.output_tokens or 0)


def _outline(
    trace: Trace, root: Step | None, calls: list[Reported], main: Step, call: Call
) -> Interaction:
    """All that is known of a trace whether or not it was sampled."""
    steps, last = trace.steps.values(), calls[-1][0]
    start = root.start if root else min(step.start for step in steps)
    end = max(root.end, last.end) if root else max(step.end for step in steps)
    error = last.error if last.error is not None or not root else root.error
    interaction = Interaction(
        trace.id,
        start / 1e9 or time.time(),
        (main.parent if main.kind is Kind.LOG else main.id).hex(),
        model=call.usage.model,
        seconds=(end - start) / 1e9 if 0 < start <= end and not trace.too_large else call.seconds,
        first_chunk_seconds=call.first_chunk_seconds,
        finish_reason=calls[-1][1].finish_reason,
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
    for step in (*steps, main, root or main):  # the later, the more it counts
        if step.slices:
            interaction.slices.update(step.slices)
        interaction.session_id = step.session_id or interaction.session_id
        interaction.user_id = step.user_id or interaction.user_id
    if main.slices:  # the root may be a gateway's
        interaction.slices.update({d: main.slices[d] for d in _OF_THE_CALL if d in main.slices})
    return interaction
