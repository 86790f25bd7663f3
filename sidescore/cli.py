"""The `sidescore` command."""

import os
import pkgutil
import sys
from importlib import import_module

import click

from sampler.errors import UserError
from sidescore import commands


class _Commands(click.Group):
    """Finds each command in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [m.name for m in pkgutil.iter_modules(commands.__path__) if m.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sidescore")
def cli() -> None:
    """Score a live LLM app's traces, and alert when a slice gets worse."""


def main() -> None:
    # Before either loads: our matrices are too small for threads, and we report gRPC's errors.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    try:
        cli()
    except UserError as error:
        sys.exit(f"sidescore: {error}")
