"""Reading files for a command, with progress on standard error."""

import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from exporters.store.records import Closed
from sidescore.pipeline import Pipeline


def closed_traces(pipeline: Pipeline, paths: Sequence[Path]) -> Iterator[Closed]:
    reader = pipeline.files()
    on_terminal = sys.stderr.isatty()
    interval = 1 if on_terminal else 10
    next_report, traces, interactions = time.monotonic() + interval, 0, 0
    for closed in pipeline.finish_all(reader.traces(paths)):
        if closed:
            traces, interactions = traces + 1, interactions + bool(closed.scored)
            yield closed
        if time.monotonic() >= next_report:
            next_report = time.monotonic() + interval
            read = f"{reader.spans:,} spans read, " if reader.spans else ""
            line = f"{read}{interactions:,} interactions scored"
            click.echo(f"\033[K{line}\r" if on_terminal else line, err=True, nl=not on_terminal)
    if on_terminal:
        click.echo("\033[K", err=True, nl=False)
    for reason, count in reader.rejected.items():
        click.echo(f"Left out {count:,} spans or log records: {reason}.", err=True)
    if reader.rows.left_out:
        click.echo(f"Left out {reader.rows.left_out:,} rows with no text, time or model.", err=True)
    if not interactions:
        found = (
            f"None of the {traces:,} traces has a model call" if traces else "No trace was found"
        )
        click.echo(f"{found}.", err=True)
