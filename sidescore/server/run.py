"""The ports, and the process's life from start to SIGTERM."""

import gc
import logging
import signal
import socket
from contextlib import ExitStack
from pathlib import Path

import uvicorn
import uvloop
from starlette.applications import Starlette

from sampler.errors import UserError
from sampler.intake import grpc, http
from sidescore.config import Config
from sidescore.data_folder import Address, DataFolder
from sidescore.server import api
from sidescore.server.settings import Endpoint
from sidescore.server.sidecar import Sidecar

log = logging.getLogger(__name__)

_GRACE_SECONDS = 10
_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def run(config: Config, data_dir: Path) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs URLs, which may hold secrets
    folder = DataFolder(data_dir)
    with ExitStack() as stack:
        sidecar = Sidecar(config, folder, stack)
        listener = stack.enter_context(_listen(config.server.http, "--http"))
        # gRPC would not say why it cannot bind.
        _listen(config.server.grpc, "--grpc").close()
        # What is loaded by now lives forever, and the records that follow form no cycles.
        gc.freeze()
        gc.set_threshold(50_000)
        uvloop.run(_serve(config, folder, sidecar, listener))


async def _serve(
    config: Config, folder: DataFolder, sidecar: Sidecar, listener: socket.socket
) -> None:
    grpc_server = grpc.server(sidecar.receiver)
    grpc_port = grpc_server.add_insecure_port(config.server.grpc)
    web = Endpoint.parse(config.server.http)._replace(port=listener.getsockname()[1])
    sidecar.addresses = str(web), str(Endpoint.parse(config.server.grpc)._replace(port=grpc_port))
    routes = http.routes(sidecar.receiver)
    routes += api.routes(sidecar.desk, sidecar.guard, lambda: sidecar.engine.problem)
    server = uvicorn.Server(
        uvicorn.Config(
            Starlette(routes=routes),
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="error",
            access_log=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )
    # uvicorn raises the signal again when it is done, which must not cut the clean-up short.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    sidecar.start()
    await grpc_server.start()
    local = web._replace(host=_ANY_ADDRESS.get(web.host, web.host))
    folder.announce(Address(f"http://{local}", sidecar.guard.command_token))
    log.info("taking OTLP on http://%s and gRPC %s; data is in %s", *sidecar.addresses, folder.path)
    try:
        await server.serve([listener])
    finally:
        await grpc_server.stop(_GRACE_SECONDS)


def _listen(address: str, flag: str) -> socket.socket:
    endpoint = Endpoint.parse(address)
    family = socket.AF_INET6 if ":" in endpoint.host else socket.AF_INET
    try:
        return socket.create_server(endpoint, family=family, backlog=1024)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UserError(
            f"cannot listen on {address} ({cause}): choose another with {flag}"
        ) from None
