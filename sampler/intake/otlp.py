"""OTLP requests, in either encoding."""

from collections.abc import Iterator
from typing import Literal

from sampler.intake import otlp_json, otlp_protobuf
from sampler.intake.refusals import Undecodable
from sampler.span import Span

Signal = Literal["traces", "logs"]


def decode(data: bytes, signal: Signal, *, json: bool) -> Iterator[Span | None]:
    """Yield each span or log record, and None for one that cannot be read. Raises a Refusal."""
    if signal == "traces":
        return otlp_json.spans(data) if json else otlp_protobuf.spans(data)
    return otlp_json.logs(data) if json else otlp_protobuf.logs(data)


def decode_unlabelled(data: bytes) -> list[Span | None]:
    """Decode a Kafka record or a file, where nothing names the signal or the encoding."""
    if data.startswith(b"{"):
        found = list(otlp_json.spans_and_logs(data))
    else:
        # Log records parse as spans with no ids.
        found = list(otlp_protobuf.spans(data))
        if not any(span and span.trace_id for span in found):
            found = list(otlp_protobuf.logs(data))
    if data and not any(found):
        raise Undecodable("it holds no OTLP span or log record")
    return found
