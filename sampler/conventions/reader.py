"""Span in, Step out. The Step is still raw."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from hashlib import blake2b
from typing import Any

from sampler.cells import parse_time
from sampler.conventions import VOCABULARIES
from sampler.conventions.events import fold_events
from sampler.conventions.fields import Fields, Layout
from sampler.conventions.own import AttributeSettings
from sampler.conventions.responses import finish_reason
from sampler.conventions.usage import read_usage
from sampler.conventions.values import amount, word
from sampler.conventions.vocabulary import Quirk
from sampler.span import Origin, Span
from sampler.step import Call, Kind, Step

_MAX_ATTRIBUTES = 4096
_FIRST_CHUNK_EVENTS = {vocabulary.first_chunk_event for vocabulary in VOCABULARIES}
_NO_PARENT = bytes(8)


class SpanReader:
    def __init__(self, own: AttributeSettings, slices: Mapping[str, Sequence[str]]) -> None:
        self._new_layout = partial(Layout, (own.vocabulary(), *VOCABULARIES), slices)
        self._layout = lru_cache(maxsize=512)(self._new_layout)

    def fields(self, span: Span, *, with_text: bool) -> Fields:
        attributes = fold_events(span, with_text=with_text) if span.events else span.attributes
        fields = self._fields(span.origin, attributes)
        if span.error is None or Quirk.BARE_FAILURES not in fields.layout.quirks:
            return fields
        operation, _, model = span.name.partition(" ")
        named = {"gen_ai.operation.name": operation, "gen_ai.request.model": model}
        return self._fields(span.origin, named | attributes) if operation == "chat" else fields

    def _fields(self, origin: Origin, attributes: dict[str, Any]) -> Fields:
        names = tuple(attributes)
        if len(names) > 256:  # too large to cache
            layout = self._new_layout(origin.scope, names[-_MAX_ATTRIBUTES:])
        else:
            layout = self._layout(origin.scope, names)
        return Fields(layout, attributes, origin.unwrap)

    def resource(self, origin: Origin) -> tuple[dict[str, str], bool]:
        """The slice values that a resource gives its spans, and whether it is sidescore itself."""
        fields = self._fields(origin, origin.resource)
        return _slices(fields), _is_internal(fields)

    def step(self, span: Span, fields: Fields) -> Step:
        kind = Kind.LOG if span.is_log else _kind(span, fields)
        parent = b"" if span.parent_id == _NO_PARENT else span.parent_id[:8]
        step = Step(span.span_id, parent, kind, span.start, span.end, span.has_remote_parent)
        present = fields.layout.fields
        if "session_id" in present or "user_id" in present or "internal" in present:
            step.session_id, step.user_id = fields.word("session_id"), fields.word("user_id")
            step.internal = _is_internal(fields)
        # An SDK's client span has the provider's route, not the app's.
        if fields.layout.slices:
            step.slices = _slices(fields, but="http.route" if span.is_client else "")
        if kind is Kind.MODEL or kind is Kind.LOG:
            step.call = _call(span, fields)
        if span.error is not None or "error_message" in present or "failed" in present:
            _read_failure(step, span, fields)
        return step


def _kind(span: Span, fields: Fields) -> Kind:
    layout = fields.layout
    if not layout.vocabulary or not layout.kind:
        # OpenLLMetry does not mark Responses calls, and the limit on attributes can evict a mark.
        named = "model" in layout.fields or "requested_model" in layout.fields
        answered = "output" in layout.fields or "output_tokens" in layout.fields
        return Kind.MODEL if named and answered else Kind.PLAIN
    kinds = layout.vocabulary.kinds
    if "*" in kinds:
        return Kind.PLAIN if fields.read(layout.kind) is None else kinds["*"]
    if span.name.endswith(layout.vocabulary.not_calls):
        return Kind.CHAIN
    return kinds.get((word(fields.read(layout.kind)) or "").lower(), Kind.CHAIN)


def _slices(fields: Fields, but: str = "") -> dict[str, str]:
    found = {}
    for name, sources in fields.layout.slices:
        usable = [source for source in sources if source.key != but] if but else sources
        if value := word(fields.first_of(usable)):
            found[name] = value
    return found


def _is_internal(fields: Fields) -> bool:
    return (fields.word("internal") or "false").lower() != "false"


def _call(span: Span, fields: Fields) -> Call:
    usage = read_usage(fields)
    requested, response_id = fields.word("requested_model"), fields.word("response_id")
    usage.model, usage.provider = fields.word("model") or requested, fields.word("provider")
    return Call(
        usage,
        span.origin.scope,
        requested,
        blake2b(response_id.encode(), digest_size=8).digest() if response_id else None,
        finish_reason(fields.word("finish_reason")),
        _first_chunk_seconds(span, fields),
        may_echo=Quirk.ECHOES in fields.layout.quirks,
    )


def _first_chunk_seconds(span: Span, fields: Fields) -> float | None:
    if fields.first("streamed") is False:
        return None
    if (milliseconds := fields.first("first_chunk_ms")) is not None:
        return (count := amount(milliseconds)) and count / 1000
    if (seconds := fields.first("first_chunk_seconds")) is not None:
        return amount(seconds)
    if stamp := fields.word("first_chunk_time"):
        with suppress(ValueError):
            return amount(parse_time(stamp) - span.start / 1e9)
    for event in span.events:
        if event.name in _FIRST_CHUNK_EVENTS:
            return amount((event.time - span.start) / 1e9)
    return None


def _read_failure(step: Step, span: Span, fields: Fields) -> None:
    """The status alone misleads: some libraries leave it OK, with only an exception event."""
    exceptions = sum(event.name == "exception" for event in span.events)
    if span.error is not None or (fields.word("failed") or "").lower() == "error":
        step.error = span.error or fields.word("error_message") or ""
    elif step.call and step.call.usage.output_tokens:
        step.call.failed_attempts = exceptions
    elif exceptions and step.kind is not Kind.PLAIN:
        step.error = fields.word("error_message") or ""
