"""A Trace: all the steps that arrived under one id."""

from collections.abc import Iterable

from msgspec import Struct

from sampler.step import MAX_CHARS_PER_TRACE, MAX_SPANS_PER_TRACE, Fragment, Kind, Step


class Trace(Struct, gc=False):
    id: str
    ceiling: float
    """The lowest that any of its fragments met, under which all of them have their text."""
    steps: dict[bytes, Step]
    too_large: bool = False

    @classmethod
    def of(cls, trace_id: str, fragments: Iterable[Fragment]) -> "Trace":
        trace = cls(trace_id, 1.0, {})
        steps, chars = trace.steps, 0
        for fragment in fragments:
            is_resent = True
            for step in fragment.steps:
                # A resent span changes nothing, but a finished one replaces its unfinished self.
                if step.id not in steps or step.end > steps[step.id].end:
                    steps[step.id], is_resent = step, False
                    if trace.too_large:
                        step.content = None
            if not is_resent:
                trace.ceiling, chars = min(trace.ceiling, fragment.ceiling), chars + fragment.chars
            trace.too_large = chars > MAX_CHARS_PER_TRACE or len(steps) > MAX_SPANS_PER_TRACE
            if len(steps) > MAX_SPANS_PER_TRACE:
                break
        return trace

    @property
    def root(self) -> Step | None:
        """The step with no parent, or else the longest whose parent is in another service."""
        entry = None
        for step in self.steps.values():
            if not step.parent and step.end and step.kind is not Kind.LOG:
                return step
            if step.remote_parent and step.parent not in self.steps:
                longer = entry is None or step.end - step.start > entry.end - entry.start
                entry = step if longer else entry
        return entry

    @property
    def is_whole(self) -> bool:
        """Whether nothing says that more spans are to come."""
        root = self.root
        if root is None:
            return False
        steps = self.steps.values()
        calls = [step for step in steps if step.kind is Kind.MODEL]
        if not root.parent:
            # A streamed or background answer ends after its request does.
            return not self.is_echo if calls else all(step.kind is Kind.PLAIN for step in steps)
        # A retriever or a model gateway has a remote parent too, and ends before the app does.
        last = max(calls, key=lambda step: step.end, default=None)
        is_answered = last and last.call and last.call.finish_reason != "tool_calls"
        return bool(is_answered) and all(s.parent in self.steps or s is root for s in steps)

    @property
    def is_echo(self) -> bool:
        """Whether it may be a second report of a call that another trace has."""
        if len(self.steps) != 1:
            return False
        (step,) = self.steps.values()
        return step.call is not None and step.call.may_echo
