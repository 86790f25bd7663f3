from pathlib import Path

import click

from sampler.errors import UserError
from sidescore.commands._options import config_option, data_dir_option


@click.command()
@config_option
@data_dir_option
@click.option(
    "--http", metavar="HOST:PORT", help="OTLP, /metrics and API.  [default: 127.0.0.1:4318]"
)
@click.option("--grpc", metavar="HOST:PORT", help="OTLP over gRPC.  [default: 127.0.0.1:4317]")
def serve(config_file: Path | None, data_dir: Path, **addresses: str | None) -> None:
    """Run the sidecar."""
    from sidescore.config import load_config
    from sidescore.server.run import run
    from sidescore.server.settings import Endpoint

    given = {name: address for name, address in addresses.items() if address}
    for name, address in given.items():
        try:
            Endpoint.parse(address)
        except ValueError as error:
            raise UserError(f"--{name} {error}") from None
    config = load_config(config_file)
    run(config.model_copy(update={"server": config.server.model_copy(update=given)}), data_dir)
