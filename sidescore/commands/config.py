from pathlib import Path

import click

from sidescore.commands._options import config_option


@click.group()
def config() -> None:
    """Work with the config."""


@config.command()
@config_option
@click.argument("file", required=False, type=click.Path(path_type=Path))
def check(config_file: Path | None, file: Path | None) -> None:
    """Load FILE and the SIDESCORE_ variables as `serve` would, and say what is wrong."""
    from contextlib import closing

    from sampler.errors import UserError
    from sidescore.config import load_config
    from sidescore.data_folder import passing_secret
    from sidescore.judging.wiring import open_court
    from sidescore.pipeline import Pipeline
    from sidescore.server.guard import Guard

    loaded = load_config(file or config_file)
    Guard(loaded.server)
    with closing(Pipeline(loaded, passing_secret(loaded))) as pipeline:
        try:
            with open_court(loaded, pipeline.redactor):
                pass
        except UserError as error:  # a file is often checked where its API keys are not
            click.echo(f"Before you serve: {error}.", err=True)
    slices, scorers = ", ".join(loaded.slices.root), ", ".join(loaded.scorers.active())
    click.echo(f"The config is valid.\nSlices: {slices}\nScorers: {scorers}", err=True)
