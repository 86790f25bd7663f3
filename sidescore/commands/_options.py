"""Options that several commands take."""

from pathlib import Path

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
