"""OTLP's JSON encoding, which differs from protobuf's own in its hex ids."""

from base64 import b64decode
from collections.abc import Callable, Iterator
from hashlib import blake2b
from itertools import chain
from typing import Any

import msgspec
from msgspec import Raw, Struct

from sampler.intake.refusals import Undecodable, check_span_count
from sampler.lenient_json import mend_surrogates, parse_json
from sampler.span import Event, Origin, Span

_MISSHAPEN = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class _Scope(Struct, rename="camel"):
    scope: dict[str, Any] | None = None
    # Raw until each is parsed alone, so that one bad span cannot fail its whole request.
    spans: list[Raw] | None = None
    log_records: list[Raw] | None = None


class _Resource(Struct, rename="camel"):
    resource: dict[str, Any] | None = None
    scope_spans: list[_Scope] | None = None
    scope_logs: list[_Scope] | None = None


class _Request(Struct, rename={"traces": "resourceSpans", "logs": "resourceLogs"}):
    traces: list[_Resource] | None = None
    logs: list[_Resource] | None = None
    resource_spans: Any = None
    resource_logs: Any = None


def spans(data: bytes) -> Iterator[Span | None]:
    request = _request(data)
    if request.logs:
        raise Undecodable("these are logs: send them to /v1/logs")
    return _records(request.traces, _span)


def logs(data: bytes) -> Iterator[Span | None]:
    request = _request(data)
    if request.traces:
        raise Undecodable("these are spans: send them to /v1/traces")
    return _records(request.logs, _log)


def spans_and_logs(data: bytes) -> Iterator[Span | None]:
    request = _request(data)
    return chain(_records(request.traces, _span), _records(request.logs, _log))


def _request(data: bytes) -> _Request:
    text = mend_surrogates(data).decode(errors="replace")
    try:
        request = msgspec.json.decode(text or "{}", type=_Request)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Undecodable(f"it is not OTLP JSON: {error}") from None
    if request.resource_spans or request.resource_logs:
        raise Undecodable("OTLP JSON has lowerCamelCase keys, such as resourceSpans")
    return request


def _records(
    resources: list[_Resource] | None, read: Callable[[bytes, Origin], Span]
) -> Iterator[Span | None]:
    groups = [
        (resource.resource or {}, scope.scope or {}, scope.spans or scope.log_records or [])
        for resource in resources or []
        for scope in resource.scope_spans or resource.scope_logs or []
    ]
    check_span_count(sum(len(records) for _, _, records in groups))
    for resource, scope, records in groups:
        try:
            origin = Origin(str(scope.get("name") or ""), _attributes(resource), lambda v: v)
        except _MISSHAPEN:
            yield from [None] * len(records)
            continue
        for record in records:
            try:
                yield read(bytes(record), origin)
            except _MISSHAPEN:
                yield None


def _span(data: bytes, origin: Origin) -> Span:
    span = parse_json(data)
    status = span.get("status") or {}
    failed = status.get("code") in (2, "STATUS_CODE_ERROR")
    return Span(
        origin,
        _id(span.get("traceId")),
        _id(span.get("spanId")),
        _id(span.get("parentSpanId")),
        str(span.get("name") or ""),
        _unsigned(span.get("startTimeUnixNano")),
        _unsigned(span.get("endTimeUnixNano")),
        _attributes(span),
        [
            Event(str(e.get("name") or ""), _unsigned(e.get("timeUnixNano")), _attributes(e))
            for e in span.get("events") or []
        ],
        _unsigned(span.get("flags")),
        str(status.get("message") or "") if failed else None,
        _unsigned(span.get("droppedAttributesCount")),
        span.get("kind") in (3, "SPAN_KIND_CLIENT"),
    )


def _log(data: bytes, origin: Origin) -> Span:
    log = parse_json(data)
    time = _unsigned(log.get("timeUnixNano")) or _unsigned(log.get("observedTimeUnixNano"))
    attributes, body = _attributes(log), _plain(log.get("body"))
    name = str(log.get("eventName") or attributes.get("event.name", ""))
    events = [Event(name, time, body if isinstance(body, dict) else {"content": body})]
    ids = _id(log.get("traceId")), blake2b(data, digest_size=8).digest(), _id(log.get("spanId"))
    return Span(origin, *ids, name, time, time, attributes, events, is_log=True)


def _id(text: str | None) -> bytes:
    """Hex, or base64 from an exporter that uses stock protobuf JSON. Their lengths differ."""
    if text and len(text) in (12, 24):
        return b64decode(text, validate=True)
    return bytes.fromhex(text or "")


def _unsigned(value: str | int | None) -> int:
    number = int(value or 0)
    if not 0 <= number < 1 << 64:
        raise ValueError
    return number


def _attributes(owner: dict[str, Any], key: str = "attributes") -> dict[str, Any]:
    return {str(item.get("key")): _plain(item.get("value")) for item in owner.get(key) or []}


def _plain(value: dict[str, Any] | None) -> Any:
    for kind, inner in (value or {}).items():
        match kind:
            case _ if inner is None:
                continue
            case "stringValue" | "boolValue":
                return inner
            case "intValue":
                return int(inner)
            case "doubleValue":
                return float(inner)
            case "bytesValue":
                return b64decode(inner).decode(errors="replace")
            case "arrayValue":
                return [_plain(item) for item in inner.get("values") or []]
            case "kvlistValue":
                return _attributes(inner, "values")
    return None
