"""The door: raw spans go in, and only redacted Fragments come out."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sampler.conventions.content import read_content, read_tool_schemas
from sampler.conventions.events import is_about_a_call
from sampler.conventions.fields import Fields
from sampler.conventions.reader import SpanReader
from sampler.interaction import Message, RawCheck
from sampler.sampling import Sampler, draw
from sampler.scrubber import Scrubber
from sampler.span import Origin, Span
from sampler.step import MAX_CHARS_PER_TRACE, MAX_SPANS_PER_TRACE, Content, Fragment, Step

log = logging.getLogger(__name__)


UNREADABLE = "unreadable"
NO_IDS = "no valid trace or span id"
ENDLESS = f"over {MAX_SPANS_PER_TRACE:,} spans in one trace"

_NO_TRACE = bytes(16)


@dataclass
class Admitted:
    fragments: list[Fragment] = field(default_factory=list)
    rejected: Counter[str] = field(default_factory=Counter)
    """Spans and log records, by reason."""


@dataclass
class Door:
    reader: SpanReader
    scrubber: Scrubber
    sampler: Sampler
    raw_checks: Mapping[str, RawCheck]

    def admit(self, spans: Iterable[Span | None]) -> Admitted:
        """Take in one request. A span that cannot be read costs none of the others."""
        admitted, ceiling = Admitted(), self.sampler.ceiling
        traces: dict[bytes, tuple[Fragment, bool]] = {}
        origin: Origin | None = None
        for span in spans:
            if span is None:
                admitted.rejected[UNREADABLE] += 1
                continue
            if span.is_log and not is_about_a_call(span):
                continue
            if len(span.span_id) != 8 or len(span.trace_id) != 16 or span.trace_id == _NO_TRACE:
                admitted.rejected[NO_IDS] += 1
                continue
            if span.trace_id not in traces:
                fragment = Fragment(span.trace_id.hex(), ceiling, [])
                traces[span.trace_id] = fragment, draw(fragment.trace_id) < ceiling
            fragment, sampled = traces[span.trace_id]
            if len(fragment.steps) > MAX_SPANS_PER_TRACE and span.parent_id:
                admitted.rejected[ENDLESS] += 1
                continue
            try:
                if span.origin is not origin:
                    origin, resource = span.origin, self.reader.resource(span.origin)
                step = self._step(
                    span, sampled and fragment.chars <= MAX_CHARS_PER_TRACE, *resource
                )
                fragment.chars += self.scrubber.scrub(step)
                fragment.steps.append(step)
            except Exception as error:  # its message could quote raw text
                log.debug("reading a span failed with %s", type(error).__name__)
                admitted.rejected[UNREADABLE] += 1
        admitted.fragments = [fragment for fragment, _ in traces.values() if fragment.steps]
        return admitted

    def _step(self, span: Span, with_text: bool, slices: dict[str, str], internal: bool) -> Step:
        fields = self.reader.fields(span, with_text=with_text)
        step = self.reader.step(span, fields)
        step.internal |= internal
        if slices and (step.call or not step.parent):
            step.slices = slices | step.slices if step.slices else slices
        if with_text and not step.internal:
            try:
                step.content = self._content(span, fields, step)
            except Exception as error:
                log.debug("reading a span's text failed with %s", type(error).__name__)
                step.content = Content(lost=True)
        return step

    def _content(self, span: Span, fields: Fields, step: Step) -> Content | None:
        content = read_content(span, fields, step)
        if content and self.raw_checks:
            calls_tools = content.reply and content.reply.tool_calls
            self.check(content, read_tool_schemas(fields) if calls_tools else {})
        return content

    def check(self, content: Content, tool_schemas: dict[str, Any]) -> None:
        """Run the checks that need raw values, and keep only their verdicts."""
        reply = content.reply or (content.answer and Message("assistant", content.answer))
        for name, check in self.raw_checks.items():
            if reply and (fault := check(reply, tool_schemas)):
                content.faults[name] = fault
