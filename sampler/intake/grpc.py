"""OTLP over gRPC."""

from functools import partial
from typing import Any

import grpc

from sampler.intake.otlp import Signal
from sampler.intake.receiver import Receiver
from sampler.intake.refusals import Refusal

_SERVICE = "opentelemetry.proto.collector.{}.v1.{}Service"


def server(receiver: Receiver) -> grpc.aio.Server:
    """A server with no port yet. Its handlers have no codecs, so they get and give bytes."""
    exports: dict[str, Any] = {
        _SERVICE.format("trace", "Trace"): partial(_export, receiver, "traces"),
        _SERVICE.format("logs", "Logs"): partial(_export, receiver, "logs"),
        _SERVICE.format("metrics", "Metrics"): _discard,
    }
    handlers = [
        grpc.method_handlers_generic_handler(
            name, {"Export": grpc.unary_unary_rpc_method_handler(f)}
        )
        for name, f in exports.items()
    ]
    # With port reuse, a second sidecar would silently take half of the traffic.
    options = [("grpc.max_receive_message_length", receiver.max_bytes), ("grpc.so_reuseport", 0)]
    return grpc.aio.server(handlers=handlers, options=options)


async def _export(receiver: Receiver, signal: Signal, data: bytes, context: Any) -> bytes:
    try:
        with receiver.request(dict(context.invocation_metadata()).get("authorization")) as hold:
            hold(len(data))
            response = await receiver.receive(lambda: data, signal, json=False)
    except Refusal as refusal:
        await context.abort(grpc.StatusCode[refusal.grpc], str(refusal))
    return response.SerializeToString()


async def _discard(data: bytes, context: Any) -> bytes:
    return b""
