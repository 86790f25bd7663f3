from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from sidescore.commands._options import config_option, data_dir_option, files_argument

if TYPE_CHECKING:
    from exporters.store.records import Closed

_BATCH_BYTES = 4 << 20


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
    ids: Counter[str] = Counter()
    added = 0
    with (
        closing(Pipeline(config, DataFolder(data_dir).secret(config))) as pipeline,
        open_desk(data_dir, config, create=True) as desk,
    ):
        for batch in _batches(closed_traces(pipeline, files)):
            ids.update(closed.trace_id for closed in batch if closed.scored)
            added += desk.backfill(batch)
    click.echo(f"Stored {added:,} interactions; {len(ids) - added:,} were there already.", err=True)
    if repeats := ids.total() - len(ids):
        click.echo(f"Left out {repeats:,} rows with the trace_id of an earlier row.", err=True)


def _batches(traces: Iterable["Closed"]) -> Iterator[list["Closed"]]:
    """Small enough for one request to a running sidecar."""
    batch, size = [], 0
    for closed in traces:
        batch.append(closed)
        size += len(msgspec.json.encode(closed))
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
