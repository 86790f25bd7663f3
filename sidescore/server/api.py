"""Everything on the HTTP port but intake."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, get_type_hints

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from sampler.errors import UserError
from sidescore.desk import QUERIES, Desk
from sidescore.server.guard import Guard
from sidescore.status import describe

_MAX_BODY_BYTES = 64 << 20
_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}


def routes(desk: Desk, guard: Guard, problem: Callable[[], str | None]) -> list[Route]:
    async def healthy(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def ready(request: Request) -> Response:
        return (
            PlainTextResponse("cannot store scores\n", 503) if problem() else await healthy(request)
        )

    def metrics(request: Request) -> Response:
        body, content_type = desk.hub.metrics.render(request.headers.get("accept", ""))
        return Response(body, headers={"Content-Type": content_type})

    def page(request: Request) -> Response:
        if not guard.allows(request):
            return _unauthorized()
        text = "\n".join([*describe(desk.status()), "", "Metrics: /metrics    JSON: /api/status\n"])
        return PlainTextResponse(text, headers=_HEADERS)

    def api(name: str) -> Route:
        methods = ["POST"] if _arguments(name).__struct_fields__ else ["GET", "POST"]
        return Route(f"/api/{name}", partial(_answer, desk, guard, name), methods=methods)

    open_routes = [Route("/healthz", healthy), Route("/readyz", ready), Route("/metrics", metrics)]
    return [*open_routes, Route("/", page), *map(api, QUERIES)]


@cache
def _arguments(name: str) -> type[msgspec.Struct]:
    fields = [field for field in get_type_hints(QUERIES[name]).items() if field[0] != "return"]
    return msgspec.defstruct(name, fields, forbid_unknown_fields=True)


async def _answer(desk: Desk, guard: Guard, name: str, request: Request) -> Response:
    if not guard.allows(request):
        return _unauthorized()
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            return PlainTextResponse(f"the body is over {_MAX_BODY_BYTES >> 20} MiB", 413)

    def run() -> Any:
        arguments = msgspec.json.decode(body or b"{}", type=_arguments(name))
        return msgspec.json.encode(QUERIES[name](desk, **msgspec.structs.asdict(arguments)))

    try:
        return Response(
            await run_in_threadpool(run), headers=_HEADERS, media_type="application/json"
        )
    except (UserError, msgspec.DecodeError) as error:
        return PlainTextResponse(str(error), 400, _HEADERS)


def _unauthorized() -> Response:
    message = "send server.token as `Authorization: Bearer TOKEN`, or call localhost if none is set"
    return PlainTextResponse(message, 401, {"WWW-Authenticate": "Bearer"})
