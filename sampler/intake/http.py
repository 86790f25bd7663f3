"""OTLP over HTTP."""

import asyncio
import gzip
import io
import zlib
from collections.abc import Callable
from functools import partial

import grpc
from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from google.rpc.status_pb2 import Status
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from sampler.intake.otlp import Signal
from sampler.intake.receiver import RETRY_SECONDS, Receiver
from sampler.intake.refusals import Refusal, Stalled, Undecodable, Unsupported

_STALL_SECONDS = 10
_JSON = "application/json"
_PROTOBUF = "application/x-protobuf"


def routes(receiver: Receiver) -> list[Route]:
    return [
        Route("/v1/traces", partial(_export, receiver, "traces"), methods=["POST"]),
        Route("/v1/logs", partial(_export, receiver, "logs"), methods=["POST"]),
        Route("/v1/metrics", _discard, methods=["POST"]),
    ]


async def _export(receiver: Receiver, signal: Signal, request: Request) -> Response:
    media_type = _media_type(request)
    encoding = request.headers.get("content-encoding", "identity").lower()
    try:
        with receiver.request(request.headers.get("authorization")) as hold:
            if media_type not in (_JSON, _PROTOBUF, "application/protobuf"):
                raise Unsupported(f"Content-Type must be {_PROTOBUF} or {_JSON}")
            if encoding not in ("identity", "gzip"):
                raise Unsupported("Content-Encoding must be gzip, or absent")
            receiver.check_size(int(request.headers.get("content-length", 0)))
            chunks = await _read(request, hold)
            body = partial(_body, receiver, chunks, encoding == "gzip")
            return _reply(await receiver.receive(body, signal, media_type == _JSON), media_type)
    except Refusal as refusal:
        status = Status(code=grpc.StatusCode[refusal.grpc].value[0], message=str(refusal))
        response = _reply(status, media_type, refusal.http)
        if refusal.http == 503:
            response.headers["Retry-After"] = str(RETRY_SECONDS)
        return response
    except ClientDisconnect:
        return Response(status_code=400)


async def _read(request: Request, hold: Callable[[int], None]) -> list[bytes]:
    """A sender that stalls must not keep its share of memory from the others."""
    chunks, clock = [], asyncio.get_running_loop().time
    try:
        async with asyncio.timeout(_STALL_SECONDS) as deadline:
            async for chunk in request.stream():
                hold(len(chunk))
                chunks.append(chunk)
                deadline.reschedule(clock() + _STALL_SECONDS)
    except TimeoutError:
        raise Stalled(f"no part of the body came for {_STALL_SECONDS} seconds") from None
    return chunks


async def _discard(request: Request) -> Response:
    """An SDK sends its metrics wherever its traces go, and would log each 404."""
    return _reply(Status(), _media_type(request))


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _body(receiver: Receiver, chunks: list[bytes], gzipped: bool) -> bytes:
    data = b"".join(chunks)
    chunks.clear()
    if gzipped:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(receiver.max_bytes + 1)
        except (OSError, EOFError, zlib.error):
            raise Undecodable("it is not valid gzip") from None
        receiver.check_size(len(data))
    return data


def _reply(message: Message, media_type: str, status: int = 200) -> Response:
    if media_type == _JSON:
        return Response(MessageToJson(message, indent=None), status, media_type=_JSON)
    return Response(message.SerializeToString(), status, media_type=_PROTOBUF)
