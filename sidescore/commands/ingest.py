from itertools import islice
from pathlib import Path

import click

from sidescore.commands._options import config_option, data_dir_option, files_argument

_BATCH = 1000


@click.command()
@config_option
@data_dir_option
@files_argument
def ingest(config_file: Path | None, data_dir: Path, files: tuple[Path, ...]) -> None:
    """Score FILES into the store. Repeating it changes nothing.

    FILES are those that `score` reads.
    """
    from contextlib import closing

    from sidescore.access import open_desk
    from sidescore.config import load_config
    from sidescore.data_folder import DataFolder
    from sidescore.pipeline import Pipeline
    from sidescore.progress import closed_traces

    config = load_config(config_file)
    read = added = 0
    with (
        closing(Pipeline(config, DataFolder(data_dir).secret(config))) as pipeline,
        open_desk(data_dir, config, create=True) as desk,
    ):
        traces = closed_traces(pipeline, files)
        while batch := list(islice(traces, _BATCH)):
            read += sum(bool(closed.scored) for closed in batch)
            added += desk.backfill(batch)
    click.echo(f"Stored {added:,} interactions; {read - added:,} were there already.", err=True)
