"""Reaching a data folder: directly, or through the sidecar that has it open."""

import inspect
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

import httpx
import msgspec

from sampler.errors import UserError
from sampler.intake.spool import Spool
from sampler.redaction import Redactor
from sampler.scrubber import Scrubber
from sidescore.config import Config
from sidescore.data_folder import Address, DataFolder, FolderInUseError
from sidescore.desk import QUERIES, Desk
from sidescore.hub import Hub

_PATIENCE_SECONDS = 10


@contextmanager
def open_desk(data_dir: Path, config: Config, *, create: bool = False) -> Iterator[Desk]:
    folder = DataFolder(data_dir)
    if not create and not folder.exists():
        raise UserError(f"{data_dir} holds no sidescore data: name the folder with --data-dir")
    with ExitStack() as stack:
        if address := own_or_find_owner(folder, stack):
            yield _RemoteDesk(stack.enter_context(_client(address)))
            return
        hub = Hub(folder.store, config)
        stack.callback(hub.close)
        spool = stack.enter_context(closing(Spool(folder.spool, config.assembly)))
        yield Desk(
            hub, [spool], lambda: Scrubber(Redactor(config.redaction, folder.secret(config)))
        )


def own_or_find_owner(folder: DataFolder, stack: ExitStack) -> Address | None:
    """An owner with no address is another command, or a sidecar that is starting: wait for it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            stack.enter_context(folder.owned())
            return None
        except FolderInUseError:
            if address := folder.address():
                return address
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def _client(address: Address) -> httpx.Client:
    headers = {"authorization": f"Bearer {address.token}", "content-type": "application/json"}
    # The URL is plain HTTP on this machine, so there are no certificates to load.
    return httpx.Client(
        base_url=address.url, headers=headers, trust_env=False, timeout=600, verify=False
    )


class _RemoteDesk(Desk):
    def __init__(self, client: httpx.Client) -> None:
        self._client = client
        for name in QUERIES:
            setattr(self, name, partial(self._ask, name))

    def _ask(self, name: str, *args: Any, **kwargs: Any) -> Any:
        arguments = inspect.signature(QUERIES[name]).bind(self, *args, **kwargs).arguments
        del arguments["self"]
        try:
            response = self._client.post(f"/api/{name}", content=msgspec.json.encode(arguments))
        except httpx.TransportError as error:
            raise UserError(
                f"the sidecar at {self._client.base_url} did not answer: {error}"
            ) from None
        if response.is_error:
            raise UserError(response.text)
        return msgspec.json.decode(response.content, type=get_type_hints(QUERIES[name])["return"])
