"""OTLP's protobuf encoding."""

from collections.abc import Callable, Iterator
from hashlib import blake2b
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError
from opentelemetry.proto.common.v1 import common_pb2
from opentelemetry.proto.logs.v1 import logs_pb2
from opentelemetry.proto.resource.v1 import resource_pb2
from opentelemetry.proto.trace.v1 import trace_pb2

from sampler.intake.refusals import Undecodable, check_span_count
from sampler.span import Event, Origin, Span


def _forgiving_messages() -> dict[str, Any]:
    """OTLP's own schema, changed so that one bad span cannot fail its whole request.

    As proto2 it lets invalid UTF-8 through, and spans stay bytes until each is parsed alone.
    """
    pool = descriptor_pool.DescriptorPool()
    classes = {}
    for module in (common_pb2, resource_pb2, trace_pb2, logs_pb2):
        file = descriptor_pb2.FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
        file.syntax = "proto2"
        for field in (field for message in file.message_type for field in message.field):
            if field.name in ("spans", "log_records"):
                field.type = field.TYPE_BYTES
                field.ClearField("type_name")
        added = pool.AddSerializedFile(file.SerializeToString())
        for name, descriptor in added.message_types_by_name.items():
            classes[name] = message_factory.GetMessageClass(descriptor)
    return classes


_MESSAGES = _forgiving_messages()
_KeyValue = _MESSAGES["KeyValue"]
_parse_span = _MESSAGES["Span"].FromString


def spans(data: bytes) -> Iterator[Span | None]:
    groups = [
        (resource.resource, scope.scope, scope.spans)
        for resource in _request("TracesData", data).resource_spans
        for scope in resource.scope_spans
    ]
    return _records(groups, _span)


def logs(data: bytes) -> Iterator[Span | None]:
    groups = [
        (resource.resource, scope.scope, scope.log_records)
        for resource in _request("LogsData", data).resource_logs
        for scope in resource.scope_logs
    ]
    return _records(groups, _log)


def _request(name: str, data: bytes) -> Any:
    try:
        return _MESSAGES[name].FromString(data)
    except DecodeError:
        raise Undecodable("it is not OTLP protobuf") from None


def _records(
    groups: list[tuple[Any, Any, Any]], read: Callable[[bytes, Origin], Span]
) -> Iterator[Span | None]:
    check_span_count(sum(len(records) for _, _, records in groups))
    for resource, scope, records in groups:
        origin = Origin(_text(scope.name), {a.key: a for a in resource.attributes}, _unwrap)
        for record in records:
            try:
                yield read(record, origin)
            except DecodeError:
                yield None


def _span(data: bytes, origin: Origin) -> Span:
    span = _parse_span(data)
    status, events = span.status, span.events
    return Span(
        origin,
        span.trace_id,
        span.span_id,
        span.parent_span_id,
        _text(span.name),
        span.start_time_unix_nano,
        span.end_time_unix_nano,
        {a.key: a for a in span.attributes},
        [_event(event) for event in events] if events else (),
        span.flags,
        _text(status.message) if status.code == 2 else None,
        span.dropped_attributes_count,
        span.kind == 3,
    )


def _event(event: Any) -> Event:
    return Event(_text(event.name), event.time_unix_nano, {a.key: a for a in event.attributes})


def _log(data: bytes, origin: Origin) -> Span:
    log = _MESSAGES["LogRecord"].FromString(data)
    time = log.time_unix_nano or log.observed_time_unix_nano
    attributes = {a.key: a for a in log.attributes}
    name = _text(log.event_name) or str(_unwrap(attributes.get("event.name", "")))
    body = {a.key: a for a in log.body.kvlist_value.values} or {"content": _plain(log.body)}
    identity = blake2b(data, digest_size=8).digest()
    events = [Event(name, time, body)]
    return Span(
        origin,
        log.trace_id,
        identity,
        log.span_id,
        name,
        time,
        time,
        attributes,
        events,
        is_log=True,
    )


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode(errors="replace")


def _unwrap(attribute: Any) -> Any:
    if type(attribute) is not _KeyValue:
        return attribute
    value = attribute.value
    usual = value.string_value or value.int_value  # quicker than asking which it is
    return usual if usual and type(usual) is not bytes else _plain(value)


def _plain(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_plain(item) for item in value.array_value.values]
    if kind == "kvlist_value":
        return {_text(item.key): _plain(item.value) for item in value.kvlist_value.values}
    scalar = kind and getattr(value, kind)
    return _text(scalar) if type(scalar) is bytes else scalar
