"""Options that several commands take."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

config_option = click.option(
    "--config",
    "config_file",
    type=click.Path(path_type=Path),
    envvar="SIDESCORE_CONFIG",
    help="A YAML config file.",
)
data_dir_option = click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    default="sidescore-data",
    show_default=True,
    envvar="SIDESCORE_DATA_DIR",
    help="The data folder.",
)
files_argument = click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))


def with_desk(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command --config and --data-dir, and pass it the open Desk in their place."""

    @config_option
    @data_dir_option
    @functools.wraps(command)
    def opened(config_file: Path | None, data_dir: Path, **options: Any) -> None:
        from sidescore.access import open_desk
        from sidescore.config import load_config

        with open_desk(data_dir, load_config(config_file)) as desk:
            command(desk, **options)

    return opened


def say(line: str, *, err: bool = False) -> None:
    """Print users' text, with nothing in it that a terminal would obey."""
    click.echo("".join(char if char.isprintable() else " " for char in line), err=err)
