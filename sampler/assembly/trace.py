"""A Trace: all the steps that arrived under one id."""

from collections.abc import Iterable

from msgspec import Struct

from sampler.door import MAX_SPANS_PER_TRACE
from sampler.step import Fragment, Kind, Step


class Trace(Struct, gc=False):
    id: str
    ceiling: float
    """The lowest that any of its fragments met, under which all of them have their text."""
    steps: dict[bytes, Step]
    too_large: bool = False

    @classmethod
    def of(cls, trace_id: str, fragments: Iterable[Fragment]) -> "Trace":
        trace = cls(trace_id, 1.0, {})
        steps = trace.steps
        for fragment in fragments:
            for step in fragment.steps:
                # A resent span changes nothing, but a finished one replaces its unfinished self.
                if step.id not in steps or step.end > steps[step.id].end:
                    steps[step.id] = step
                    trace.ceiling = min(trace.ceiling, fragment.ceiling)
            if len(steps) > MAX_SPANS_PER_TRACE:
                trace.too_large = True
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
        if not root.parent:
            return not self.is_echo
        # A retriever or a model gateway has a remote parent too, and ends before the app does.
        calls = [step for step in self.steps.values() if step.kind is Kind.MODEL]
        last = max(calls, key=lambda step: step.end, default=None)
        orphans = (s for s in self.steps.values() if s.parent not in self.steps and s is not root)
        return bool(last and last.call and last.call.finish_reason != "tool_calls") and not any(
            orphans
        )

    @property
    def is_echo(self) -> bool:
        """Anthropic's SDK can report a call alone, beside the trace that has the call's text."""
        if len(self.steps) != 1:
            return False
        (step,) = self.steps.values()
        return step.call is not None and step.call.scope.startswith("com.anthropic.sdk")
