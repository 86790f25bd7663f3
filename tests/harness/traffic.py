"""OTLP requests for tests."""

import json
import random
import time

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

SECOND = 10**9
DOCUMENT = "Unworn shoes can be returned within 30 days of delivery."
FAITHFUL = "You can return unworn shoes within 30 days of delivery."
UNFAITHFUL = "You can return unworn shoes within 90 days of delivery."
QUESTION = "How long do I have to return shoes?"

_ids = random.Random(0)


def new_id(size=16):
    return _ids.randbytes(size)


def key_values(attributes):
    fields = {str: "string_value", bool: "bool_value", int: "int_value", float: "double_value"}
    return [
        KeyValue(key=key, value=AnyValue(**{fields[type(value)]: value}))
        for key, value in attributes.items()
        if value is not None
    ]


def span(trace_id, attributes=None, *, parent=None, at=(0, 1), error=None, name="step", **fields):
    """`at` is its start and end, in seconds from a moment shortly before the tests began."""
    return Span(
        trace_id=trace_id,
        span_id=new_id(8),
        parent_span_id=parent.span_id if parent else b"",
        name=name,
        start_time_unix_nano=_ORIGIN + int(at[0] * SECOND),
        end_time_unix_nano=_ORIGIN + int(at[1] * SECOND),
        attributes=key_values(attributes or {}),
        status=None if error is None else Status(code=Status.STATUS_CODE_ERROR, message=error),
        **fields,
    )


_ORIGIN = time.time_ns() - 60 * SECOND


def messages(*turns):
    """Give it (role, text) pairs."""
    return json.dumps([{"role": r, "parts": [{"type": "text", "content": t}]} for r, t in turns])


def chat(question=QUESTION, answer=FAITHFUL, *, system=None, model="gpt-4o-mini", tokens=(100, 20)):
    """The attributes of a model call."""
    turns = [("system", system)] * bool(system) + [("user", question)]
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": model,
        "gen_ai.input.messages": None if question is None else messages(*turns),
        "gen_ai.output.messages": None if answer is None else messages(("assistant", answer)),
        "gen_ai.usage.input_tokens": tokens[0],
        "gen_ai.usage.output_tokens": tokens[1],
    }


def retrieval(*documents):
    listed = json.dumps([{"id": f"kb-{n}", "content": text} for n, text in enumerate(documents)])
    return {"gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": listed}


def rag_trace(question=QUESTION, answer=FAITHFUL, *, root=None, seconds=1, **call):
    """A retriever span, a model call and their root, in the order they end."""
    trace_id = new_id()
    top = span(trace_id, root, at=(0, seconds))
    return [
        span(trace_id, retrieval(DOCUMENT), parent=top, at=(0, 0.1)),
        span(trace_id, chat(question, answer, **call), parent=top, at=(0.1, seconds)),
        top,
    ]


def request(spans, *, resource=None, scope="tests"):
    export = ExportTraceServiceRequest()
    group = export.resource_spans.add()
    group.resource.attributes.extend(key_values(resource or {"service.name": "shop"}))
    group.scope_spans.add(scope={"name": scope}, spans=spans)
    return export.SerializeToString()


def json_span(trace_id, attributes, **fields):
    """A root span in OTLP's JSON."""
    wrapped = [
        {"key": key, "value": value if isinstance(value, dict) else {"stringValue": str(value)}}
        for key, value in attributes.items()
        if value is not None
    ]
    times = {"startTimeUnixNano": str(_ORIGIN), "endTimeUnixNano": str(_ORIGIN + SECOND)}
    return {"traceId": trace_id, "spanId": new_id(8).hex(), "attributes": wrapped} | times | fields


def json_request(spans):
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).encode()
