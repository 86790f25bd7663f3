import gc
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from sidescore.commands._options import config_option, data_dir_option, say, with_desk

if TYPE_CHECKING:
    from exporters.drift import Alert, Batch, DriftSettings
    from sidescore.desk import Desk


@click.group()
def drift() -> None:
    """List, accept and backtest drift alerts."""


@drift.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--slices", metavar="A,B", help="The dimensions to watch. A table needs them named.")
@click.option("--since", metavar="TIME", help="Leave out scores from before this time.")
@config_option
@data_dir_option
def replay(
    file: Path | None,
    slices: str | None,
    since: str | None,
    config_file: Path | None,
    data_dir: Path,
) -> None:
    """Print the alerts that past scores would have raised, from FILE or else from the store.

    FILE is CSV, JSON Lines or Parquet, with the columns time, scorer, and passed or outcome; or it
    is what `sidescore score` printed. Nothing is stored.
    """
    from exporters.drift.history import read_history, stored_history
    from sampler.cells import parse_time

    source = click.get_current_context().get_parameter_source("data_dir")
    if file and source is ParameterSource.COMMANDLINE:
        raise click.UsageError("give a FILE or --data-dir, not both")
    try:
        start = parse_time(since) if since else None
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--since") from None
    names = None if slices is None else list(filter(None, map(str.strip, slices.split(","))))
    if file:
        _replay(read_history(file, names, start), _settings(config_file))
        return

    from sidescore.access import open_desk
    from sidescore.config import load_config

    config = load_config(config_file)
    with open_desk(data_dir, config) as desk:
        _replay(stored_history(desk.scored(start), names), config.drift)


@drift.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each.")
@with_desk
def alerts(desk: "Desk", as_json: bool) -> None:
    """List the open alerts and the latest others, the newest first."""
    found = desk.alerts()
    for alert in found:
        if as_json:
            _print(alert)
        else:
            for line in _describe(alert):
                say(line)
    if not found:
        say("There has been no alert.", err=True)


@drift.command()
@click.argument("alert_id", metavar="ID")
@with_desk
def accept(desk: "Desk", alert_id: str) -> None:
    """Close an alert, and make the level that it reports the new baseline."""
    say(desk.accept_alert(alert_id).summary)


def _settings(config_file: Path | None) -> "DriftSettings":
    """The whole config takes as long to import as 50,000 scores take to replay."""
    if config_file or any(name.upper().startswith("SIDESCORE_DRIFT") for name in os.environ):
        from sidescore.config import load_config

        return load_config(config_file).drift

    from exporters.drift import DriftSettings

    return DriftSettings()


def _replay(batches: Iterable["Batch"], settings: "DriftSettings") -> None:
    from exporters.drift import Watch
    from exporters.drift.alert import duration

    watch, fired = Watch(settings), Counter[bool]()
    scores, first, last = 0, None, 0.0
    gc.freeze()  # rows come and go by the million, and would have all modules searched each time
    for batch in batches:
        for alert in watch.replay(batch):
            _print(alert)
            fired[alert.page] += alert.state == "firing"
        scores += len(batch.scores.trace)
        first, last = batch.times[0] if first is None else first, float(batch.times[-1])
    if first is None:
        say("There are no scores to replay.", err=True)
        return
    say(
        f"Replayed {scores:,} scores over {duration(last - first)}. "
        f"Pages: {fired[True]}. Other alerts: {fired[False]}.",
        err=True,
    )
    for line in watch.report(last).lines():
        say(line, err=True)


def _print(alert: "Alert") -> None:
    from msgspec.structs import asdict

    from sidescore.lines import print_line, timestamp

    print_line(asdict(alert) | {"time": timestamp(alert.time), "began": timestamp(alert.began)})


def _describe(alert: "Alert") -> Iterator[str]:
    from sidescore.lines import timestamp

    role = "page" if alert.page else f"part of {alert.part_of}" if alert.part_of else "information"
    yield f"{alert.id}  {timestamp(round(alert.time))}  {alert.state}  {alert.kind} ({role})"
    yield f"  {alert.summary}"
    examples = f" Traces: {', '.join(alert.examples)}" if alert.examples else ""
    yield f"  Began about {timestamp(round(alert.began))}.{examples}"
